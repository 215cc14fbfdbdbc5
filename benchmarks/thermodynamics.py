"""What the long runs measure, and its uncertainty."""

from collections.abc import Sequence

import numpy as np
import openmm
from openmm import unit

BOLTZMANN = float(unit.MOLAR_GAS_CONSTANT_R.value_in_unit(unit.kilojoule_per_mole / unit.kelvin))


def plain(quantity: unit.Quantity) -> float:
    return float(quantity.value_in_unit_system(unit.md_unit_system))


def degrees_of_freedom(system: openmm.System) -> int:
    removes_motion = any(isinstance(force, openmm.CMMotionRemover) for force in system.getForces())
    moving = sum(plain(system.getParticleMass(i)) > 0 for i in range(system.getNumParticles()))
    return int(3 * moving - system.getNumConstraints() - 3 * removes_motion)


def mean_and_error(independent: Sequence[float]) -> tuple[float, float]:
    """The mean and its standard error."""
    return float(np.mean(independent)), float(np.std(independent, ddof=1) / np.sqrt(len(independent)))


def format_difference(first: tuple[float, float], second: tuple[float, float]) -> str:
    difference, error = second[0] - first[0], float(np.hypot(first[1], second[1]))
    return f"{difference:+.3g} +- {error:.2g} ({abs(difference) / error:.1f} standard errors)"
