"""Input past a stated limit is refused when the Context is created."""

import numpy as np
import openmm
import pytest

from custom_support import Custom, enabled_context
from support import plain

# Their pairs of clusters are more than an int can count, so no device holds the list.
TOO_MANY = 530_000


def system_with(force, count, *parameters):
    system = openmm.System()
    for _ in range(count):
        system.addParticle(1)
        force.addParticle(*parameters)
    system.addForce(force)
    return system


@pytest.mark.parametrize("kind", ["nonbonded", "custom"])
def test_too_many_particles_without_a_cutoff(kind):
    force, parameters = (Custom("r"), [[]]) if kind == "custom" else (openmm.NonbondedForce(), [0, 1, 1])
    with pytest.raises(openmm.OpenMMException, match=f"{TOO_MANY} particles, but the limit under NoCutoff"):
        enabled_context(system_with(force, TOO_MANY, *parameters), [])


def test_interaction_groups_need_no_list():
    force = Custom("r")
    force.addInteractionGroup([0], [1, TOO_MANY - 1])
    positions = np.random.default_rng(0).uniform(0, 20, (TOO_MANY, 3))
    context = enabled_context(system_with(force, TOO_MANY, []), positions)
    expected = np.linalg.norm(positions[[1, -1]] - positions[0], axis=1).sum()
    assert plain(context.getState(energy=True).getPotentialEnergy()) == pytest.approx(expected, rel=1e-5)


def test_a_spline_that_is_too_large_is_not_fitted():
    force, size = Custom("block(r, r, r)"), 164
    force.addTabulatedFunction(
        "block", openmm.Continuous3DFunction(*3 * [size], size**3 * [0.0], *3 * [0, 1])
    )
    with pytest.raises(openmm.OpenMMException, match=f"more than {2**28} coefficients"):
        enabled_context(system_with(force, 2, []), [])
