"""Moves a System's nonbonded forces onto the engine."""

import openmm

from ._force import ClusterPairForce
from ._system_edits import replace_force


def accelerate(system: openmm.System) -> str:
    """Replace each NonbondedForce with a ClusterPairForce, in place, and return a report."""
    replacements = {
        index: ClusterPairForce(force)
        for index, force in enumerate(system.getForces())
        if isinstance(force, openmm.NonbondedForce) and not ClusterPairForce.isinstance(force)
    }
    for index, replacement in replacements.items():
        replace_force(system, index, replacement)
    lines = [f"Force {index} is now a ClusterPairForce." for index in replacements]
    return "\n".join(lines) or "There was no plain NonbondedForce to replace."
