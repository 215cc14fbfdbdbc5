"""Moves a System's nonbonded forces onto the engine."""

import openmm

from ._absorb import NotAbsorbable, merged, read_custom
from ._force import ClusterPairForce
from ._report import label, nested_nonbonded_forces
from ._system_edits import Edit

COST = (
    "OpenMM keeps its own neighbour list and pair kernel for it, beside ClusterPair's, "
    "which can cancel the speed-up."
)


def accelerate(system: openmm.System) -> str:
    """Move the System's nonbonded forces onto the engine, in place, and return a report.

    Each NonbondedForce becomes a ClusterPairForce, and absorbs every CustomNonbondedForce that is provably a
    Lennard-Jones term. Forces, and the energy of each force group, stay the same. The report says what was
    left, and why. If this raises an exception, the System is as it was.
    """
    edit = Edit(system)
    forces = dict(enumerate(system.getForces()))
    originals = {index: force for index, force in forces.items() if isinstance(force, openmm.NonbondedForce)}
    hosts = {index: _as_cluster_pair_force(force) for index, force in originals.items()}
    lines = []
    for index, force in forces.items():
        if index in originals:
            verb = "was already" if ClusterPairForce.isinstance(force) else "is now"
            outcome = f"{verb} a ClusterPairForce."
        elif isinstance(force, openmm.CustomNonbondedForce):
            try:
                outcome = _absorb(system, force, hosts)
                edit.remove(index)
            except NotAbsorbable as reason:
                outcome = f"was left as it is: {reason}. {COST}"
        elif not all(map(ClusterPairForce.isinstance, nested_nonbonded_forces(force))):
            outcome = (
                "was left as it is: the NonbondedForce inside it cannot be replaced, and runs at OpenMM's "
                "speed. Give it ClusterPairForce(nonbonded) when you build it."
            )
        else:
            continue
        lines.append(f"{label(index, force)} {outcome}")

    for index, host in hosts.items():
        if host.this != originals[index].this:
            edit.replace(index, [edit.spare.addForce(host)])
    edit.commit()
    return "\n".join(lines) or "The System has no nonbonded force."


def _as_cluster_pair_force(force: openmm.NonbondedForce) -> ClusterPairForce:
    return ClusterPairForce.cast(force) if ClusterPairForce.isinstance(force) else ClusterPairForce(force)


def _absorb(
    system: openmm.System, custom: openmm.CustomNonbondedForce, hosts: dict[int, ClusterPairForce]
) -> str:
    """Replaces the first host that can take the force with their sum, and says what happened."""
    term = read_custom(custom, system.getNumParticles())
    if term.is_zero and hosts:
        return "was removed: it is zero for every pair."
    reasons = []
    for index, host in hosts.items():
        try:
            hosts[index], description = merged(system, host, custom, term)
            return f"was absorbed into force {index}: {description}."
        except NotAbsorbable as reason:
            reasons.append(f"it cannot join force {index}, since {reason}")
    raise NotAbsorbable("; ".join(reasons) or "the System has no NonbondedForce for it to join")
