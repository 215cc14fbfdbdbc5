"""The plugin lists the molecules for OpenMM, which swaps like ones when it reorders its atoms."""

import numpy as np
import openmm
import pytest

from clusterpair import ClusterPairForce
from host_support import atom_order, plain_copy, stock_context
from support import assert_agree, create_context, engine_context, evaluate, positions_of, reference_for

MOLECULES, EDGE = 35, 4.0
SITES = {
    "average": lambda a, b, c, value: openmm.ThreeParticleAverageSite(a, b, c, 1 - 2 * value, value, value),
    "out of plane": lambda a, b, c, value: openmm.OutOfPlaneSite(a, b, c, 0.3, 0.3, 10 * value),
    "local frame": lambda a, b, c, value: openmm.LocalCoordinatesSite(
        [a, b, c], [1, 0, 0], [-1, 1, 0], [-1, 0, 1], openmm.Vec3(0, 0, value)
    ),
}


def mixture(site="average", odd_site=0.1, odd_length=0.1, odd_stiffness=100):
    """Molecules of a constraint, a bond and a site, whose atoms interleave. Every third is the odd kind."""
    system, pairs, bonds = openmm.System(), ClusterPairForce(), openmm.HarmonicBondForce()
    system.setDefaultPeriodicBoxVectors(*EDGE * np.eye(3))
    pairs.setNonbondedMethod(pairs.CutoffPeriodic)
    for mass, charge in zip([16, 1, 1, 0], [0, 0.2, 0.2, -0.4], strict=True):
        for _ in range(MOLECULES):
            system.addParticle(mass)
            pairs.addParticle(charge, 0.1, 0)
    for a in range(MOLECULES):
        b, c, d = (a + k * MOLECULES for k in (1, 2, 3))
        is_odd = a % 3 == 0
        system.addConstraint(b, a, odd_length if is_odd else 0.1)
        bonds.addBond(c, b, 0.15, odd_stiffness if is_odd else 100)
        system.setVirtualSite(d, SITES[site](a, b, c, odd_site if is_odd else 0.1))
        pairs.addException(b, d, 0, 1, 0)
    system.addForce(pairs)
    system.addForce(bonds)
    centres = np.random.default_rng(1).uniform(0, EDGE, (MOLECULES, 3))
    return system, np.concatenate([centres + 0.1 * np.eye(4, 3, -1)[k] for k in range(4)])


@pytest.mark.parametrize(
    "odd", [{}, {"odd_length": 0.11}, {"odd_stiffness": 200}, {"odd_site": 0.2}], ids=lambda odd: "".join(odd)
)
@pytest.mark.parametrize("site", ["average", "out of plane"])
def test_the_atoms_are_reordered_as_on_plain_openmm(site, odd):
    system, positions = mixture(site, **odd)
    order = atom_order(engine_context(system, positions))
    assert order == atom_order(stock_context(system, positions)) and order != sorted(order)
    mixes_kinds = any((place % 3 == 0) != (atom % 3 == 0) for place, atom in enumerate(order[:MOLECULES]))
    assert mixes_kinds == (not odd)


@pytest.mark.parametrize("integrator", [openmm.VerletIntegrator, openmm.VariableVerletIntegrator])
@pytest.mark.parametrize("site", SITES)
def test_molecules_that_differ_only_in_a_site_keep_their_own(site, integrator):
    system, positions = mixture(site, odd_site=0.2)
    ours = engine_context(system, positions, integrator=integrator(0.001))
    reference = create_context(plain_copy(system), positions, "Reference")
    for context in ours, reference:
        context.computeVirtualSites()
    assert np.abs(positions_of(ours) - positions_of(reference)).max() < 1e-5


def test_a_checkpoint_that_has_swapped_unlike_molecules_is_put_in_order():
    alike, positions = mixture()
    source = engine_context(alike, positions)
    source.computeVirtualSites()
    same, unlike = (engine_context(mixture(odd_stiffness=k)[0], positions[::-1]) for k in (100, 20000))
    for target in same, unlike:
        target.loadCheckpoint(source.createCheckpoint())
        assert np.abs(positions_of(target) - positions_of(source)).max() < 1e-5
        assert_agree(evaluate(target), reference_for(target))
    assert atom_order(same) == atom_order(source) != atom_order(unlike)
