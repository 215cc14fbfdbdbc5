"""Large input works, or is refused when the Context is created."""

import numpy as np
import openmm
import pytest

from custom_support import Custom, enabled_context, pair_entries
from support import plain

# Their pairs of clusters are more than an int can count, so no device could hold a list of them.
MANY = 530_000


def system_with(force, count, *parameters):
    system = openmm.System()
    for _ in range(count):
        system.addParticle(1)
        force.addParticle(*parameters)
    system.addForce(force)
    return system


@pytest.mark.parametrize("kind", ["nonbonded", "custom", "solvent"])
def test_memory_without_a_cutoff_grows_with_the_atoms(kind):
    force, parameters = {
        "nonbonded": (openmm.NonbondedForce(), [0, 1, 1]),
        "custom": (Custom("r"), [[]]),
        "solvent": (openmm.GBSAOBCForce(), [0, 0.15, 1]),
    }[kind]
    context = enabled_context(system_with(force, MANY, *parameters), np.zeros((MANY, 3)))
    assert pair_entries(context)[0]["device_bytes"] < 250 * MANY


@pytest.mark.gpu
def test_no_pair_is_missed_among_many():
    force = Custom("1")
    force.addExclusion(3, MANY - 5)
    positions = np.random.default_rng(0).uniform(0, 20, (MANY, 3))
    context = enabled_context(system_with(force, MANY, []), positions)
    assert plain(context.getState(energy=True).getPotentialEnergy()) == MANY * (MANY - 1) // 2 - 1


def test_interaction_groups_need_no_list():
    force = Custom("r")
    force.addInteractionGroup([0], [1, MANY - 1])
    positions = np.random.default_rng(0).uniform(0, 20, (MANY, 3))
    context = enabled_context(system_with(force, MANY, []), positions)
    expected = np.linalg.norm(positions[[1, -1]] - positions[0], axis=1).sum()
    assert plain(context.getState(energy=True).getPotentialEnergy()) == pytest.approx(expected, rel=1e-5)


def test_a_spline_that_is_too_large_is_not_fitted():
    force, size = Custom("block(r, r, r)"), 164
    force.addTabulatedFunction(
        "block", openmm.Continuous3DFunction(*3 * [size], size**3 * [0.0], *3 * [0, 1])
    )
    with pytest.raises(openmm.OpenMMException, match=f"more than {2**28} coefficients"):
        enabled_context(system_with(force, 2, []), [])
