"""Takes a System off the plugin."""

import openmm

from ._force import ClusterPairForce
from ._library import call, handle
from ._report import label, nested_nonbonded_forces
from ._system_edits import Edit


def restore(system: openmm.System) -> str:
    """Replace each ClusterPairForce with OpenMM's own forces, in place, and return a report.

    A NonbondedForce takes its place. What that cannot express goes into custom forces at the end of the
    System. Forces, and the energy of each force group, stay the same. If this raises an exception, the System
    is as it was.
    """
    edit = Edit(system)
    lines = []
    for index, force in enumerate(system.getForces()):
        if ClusterPairForce.isinstance(force):
            first = edit.spare.getNumForces()
            systems = handle(system, openmm.System), handle(edit.spare, openmm.System)
            call("clusterpair_add_plain_forces", handle(force, openmm.Force), *systems)
            parts = range(first, edit.spare.getNumForces())
            edit.replace(index, parts)
            added = ", ".join(_describe(edit.spare.getForce(part)) for part in parts[1:])
            lines.append(f"{label(index, force)} is now a NonbondedForce{added and f', with {added}'}.")
        elif any(map(ClusterPairForce.isinstance, nested_nonbonded_forces(force))):
            lines.append(
                f"{label(index, force)} was left as it is: the ClusterPairForce inside it cannot be "
                "replaced, so the System still needs the plugin."
            )
    edit.commit()
    return "\n".join(lines) or "The System has no ClusterPairForce."


def _describe(force: openmm.Force) -> str:
    return f"a {type(force).__name__} ({force.getName()})"
