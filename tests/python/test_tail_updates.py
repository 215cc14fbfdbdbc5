"""A custom force's long-range correction follows updates, under any interaction groups."""

import numpy as np
import pytest

from custom_support import LENNARD_JONES, add_custom, enabled_context, sample
from samples import ATOMS
from support import create_context, plain


def energy_of(context):
    return plain(context.getState(energy=True).getPotentialEnergy())


@pytest.mark.parametrize("group_count", [0, 60])
def test_classes_come_and_go(group_count):
    """The factor leaves the correction alone in the energy."""
    random = np.random.default_rng(1)
    system, source, positions = sample()
    groups = [[random.choice(ATOMS, random.integers(1, 40)) for _ in range(2)] for _ in range(group_count)]
    force = add_custom(system, source, "step(r - 0.9)*" + LENNARD_JONES, groups=groups)
    force.setUseLongRangeCorrection(True)
    context, energies = enabled_context(system, positions), set()
    for moves, kinds, reads in [
        (1, 2, True),
        (ATOMS, 60, False),
        (40, 60, True),
        (ATOMS, 1, True),
        (3, 9, True),
    ]:
        for atom in random.permutation(ATOMS)[:moves]:
            force.setParticleParameters(atom, [0, 0.2 + 0.003 * random.integers(kinds), 0.7, 0])
        force.updateParametersInContext(context)
        if reads:
            expected = energy_of(create_context(system, positions, "Reference"))
            assert energy_of(context) == pytest.approx(expected, rel=1e-5)
            energies.add(expected)
    assert len(energies) == 4
