"""Converts a System's NonbondedForces and back. Each keeps its address, so references to it follow."""

from collections.abc import Iterator

import numpy as np
import openmm

from ._force import CUSTOM_PAIR_FORCES, ClusterPairForce
from ._library import call, handle


def accelerate(system: openmm.System) -> str:
    """Make each of the System's NonbondedForces a ClusterPairForce, in place, and return a report.

    Nothing else changes. CustomNonbondedForces and implicit solvent follow onto the engine as they are.
    """
    address = handle(system, openmm.System)
    forces = system.getForces()
    before = list(map(ClusterPairForce.isinstance, forces))
    call("clusterpair_accelerate", address)
    after = list(map(ClusterPairForce.isinstance, forces))
    lines = []
    for index, force in enumerate(forces):
        if after[index]:
            outcome = "was already a ClusterPairForce." if before[index] else "is now a ClusterPairForce."
        elif isinstance(force, openmm.NonbondedForce):
            outcome = "was left as it is: it is another plugin's subclass of NonbondedForce."
        elif isinstance(force, CUSTOM_PAIR_FORCES):
            outcome = (
                "stays as it is, and follows onto the engine."
                if any(after)
                else "was left as it is: there is no ClusterPairForce to follow. Call clusterpair.enable()."
            )
        elif not all(map(ClusterPairForce.isinstance, _nested_nonbonded_forces(force))):
            outcome = (
                "was left as it is: the NonbondedForce inside it cannot be replaced, and runs at OpenMM's "
                "speed. Call clusterpair.enable(), or give it ClusterPairForce(nonbonded) when you build it."
            )
        else:
            continue
        lines.append(f"{_label(index, force)} {outcome}")
    return "\n".join(lines) or "The System has no nonbonded force."


def restore(system: openmm.System) -> str:
    """Replace each ClusterPairForce with OpenMM's own forces, in place, and return a report.

    A NonbondedForce takes its place. What that cannot express goes into custom forces at the end of the
    System. Forces, and the energy of each force group, stay the same. If this raises an exception, the System
    is as it was.
    """
    address = handle(system, openmm.System)
    forces = system.getForces()
    labels = {
        index: _label(index, force)
        for index, force in enumerate(forces)
        if ClusterPairForce.isinstance(force)
    }
    with_derivatives = [
        index for index in labels if ClusterPairForce.cast(forces[index]).getNumEnergyParameterDerivatives()
    ]
    counts = np.zeros(len(forces), np.intc)
    call("clusterpair_restore", address, counts.ctypes)
    appended = (
        f"a {type(force).__name__} ({force.getName()})" for force in system.getForces()[len(forces) :]
    )
    lines = []
    for index, force in enumerate(forces):
        if ClusterPairForce.isinstance(force):
            lines.append(
                f"{labels[index]} was left as it is: it is another plugin's subclass of ClusterPairForce."
            )
        elif index in labels:
            added = ", ".join(next(appended) for _ in range(counts[index]))
            lines.append(f"{labels[index]} is now a NonbondedForce{added and f', with {added}'}.")
            if index in with_derivatives:
                lines.append(f"{labels[index]} has lost its parameter derivatives, which OpenMM cannot give.")
        elif any(map(ClusterPairForce.isinstance, _nested_nonbonded_forces(force))):
            lines.append(
                f"{_label(index, force)} was left as it is: the ClusterPairForce inside it cannot be "
                "replaced, so the System still needs the plugin."
            )
    return "\n".join(lines) or "The System has no ClusterPairForce."


def _label(index: int, force: openmm.Force) -> str:
    return f"Force {index} ({force.getName()})"


def _nested_nonbonded_forces(container: openmm.Force) -> Iterator[openmm.NonbondedForce]:
    """OpenMM has no way to replace these."""
    if isinstance(container, openmm.CustomCVForce):
        inner = map(container.getCollectiveVariable, range(container.getNumCollectiveVariables()))
    elif isinstance(container, openmm.ATMForce):
        inner = map(container.getForce, range(container.getNumForces()))
    else:
        return
    for force in inner:
        if isinstance(force, openmm.NonbondedForce):
            yield force
        yield from _nested_nonbonded_forces(force)
