"""What the reports of accelerate and restore share."""

from collections.abc import Iterator

import openmm


def label(index: int, force: openmm.Force) -> str:
    return f"Force {index} ({force.getName()})"


def nested_nonbonded_forces(container: openmm.Force) -> Iterator[openmm.NonbondedForce]:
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
        yield from nested_nonbonded_forces(force)
