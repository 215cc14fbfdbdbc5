"""The engine under the integrators and barostats that drive force evaluations in their own way."""

import numpy as np
import openmm
import pytest

from clusterpair import describe
from host_support import (
    STEPS_TO_REORDER,
    approach_reordering,
    assert_matches_stock,
    assert_results_agree,
    assert_same_motion,
    atom_order,
    both_contexts,
    moving_system,
    stock_context,
)
from samples import ATOMS, RECTANGULAR_BOX
from support import Result, box_of, engine_context, on_gpu, plain

PRESSURE = 3000  # bar
BEADS = 4


def seeded(random_object):
    random_object.setRandomNumberSeed(1)
    return random_object


def drude_system():
    """The last ion becomes the Drude particle of the one before, so that the number of atoms stays."""
    system, nonbonded, positions = moving_system()
    drude, parent = ATOMS - 1, ATOMS - 2
    system.setParticleMass(drude, 0.4)
    nonbonded.setParticleParameters(drude, -1.7, 0.1, 0)
    nonbonded.setParticleParameters(parent, 0.7, 0.33, 0.5)
    nonbonded.addException(drude, parent, 0, 1, 0)
    positions[drude] = positions[parent]  # as force fields place them
    force = openmm.DrudeForce()
    force.addParticle(drude, parent, -1, -1, -1, -1.7, 0.001, 1, 1)
    system.addForce(force)
    return system, positions


@pytest.mark.parametrize(
    "make_integrator",
    [
        lambda: seeded(openmm.DrudeLangevinIntegrator(300, 1, 1, 20, 0.001)),
        lambda: openmm.DrudeSCFIntegrator(0.001),
        on_gpu(lambda: openmm.DrudeNoseHooverIntegrator(300, 1, 1, 20, 0.001)),
    ],
    ids=["Langevin", "SCF", "NoseHoover"],
)
def test_drude(make_integrator):
    assert_same_motion(*both_contexts(*drude_system(), make_integrator), steps=20)


def bead_result(context, bead):
    state = context.getIntegrator().getState(bead, getEnergy=True, getForces=True)
    return Result(plain(state.getPotentialEnergy()), plain(state.getForces(asNumpy=True)))


def bead_positions(context, bead):
    return plain(context.getIntegrator().getState(bead, getPositions=True).getPositions(asNumpy=True))


def ring_polymer(create, system, positions):
    integrator = seeded(openmm.RPMDIntegrator(BEADS, 300, 1, 0.0005, {2: 1}))
    context = create(system, positions, integrator=integrator)
    context.getSystem().addForce(seeded(openmm.RPMDMonteCarloBarostat(PRESSURE, 1)))  # it cannot be copied
    context.reinitialize()
    for bead in range(BEADS):  # far enough apart that the pair list must follow each
        integrator.setPositions(bead, positions + np.array([0.03 * bead, 0, 0]))
    for _ in range(8):
        integrator.step(2)  # the barostat counts calls, not steps
    return context


def test_ring_polymer_with_contraction_and_barostat():
    system, nonbonded, positions = moving_system()
    nonbonded.setReciprocalSpaceForceGroup(2)
    stock = ring_polymer(stock_context, system, positions)
    ours = ring_polymer(engine_context, system, positions)
    assert not np.allclose(box_of(ours), RECTANGULAR_BOX)
    assert np.allclose(box_of(ours), box_of(stock), rtol=1e-6)
    for bead in range(BEADS):
        assert np.abs(bead_positions(ours, bead) - bead_positions(stock, bead)).max() < 1e-4
        stock.getIntegrator().setPositions(bead, bead_positions(ours, bead))
        assert_results_agree(bead_result(ours, bead), bead_result(stock, bead))


def test_multiple_time_steps():
    system, nonbonded, positions = moving_system()
    nonbonded.setReciprocalSpaceForceGroup(2)
    ours, stock = both_contexts(
        system, positions, lambda: openmm.MTSIntegrator(0.004, [(2, 1), (0, 2), (1, 4)])
    )
    assert_same_motion(ours, stock, steps=15)
    for group in range(3):
        assert_matches_stock(ours, stock, {group})


def test_integrator_that_changes_a_parameter_within_each_step():
    def make_integrator():
        integrator = openmm.CustomIntegrator(0.001)
        integrator.addGlobalVariable("work", 0)
        integrator.addComputeGlobal("work", "work - energy")
        integrator.addComputeGlobal("coupling", "coupling + 0.05")
        integrator.addComputeGlobal("work", "work + energy")
        integrator.addComputePerDof("v", "v + dt*f/m")
        integrator.addComputePerDof("x", "x + dt*v")
        return integrator

    system, nonbonded, positions = moving_system()
    nonbonded.addGlobalParameter("coupling", 0)
    nonbonded.addParticleParameterOffset("coupling", ATOMS - 1, -1, 0, 0.5)
    contexts = both_contexts(system, positions, make_integrator)
    assert_same_motion(*contexts, steps=20)
    ours, stock = (context.getIntegrator().getGlobalVariableByName("work") for context in contexts)
    assert abs(stock) > 10 and ours == pytest.approx(stock, abs=0.05)


def test_atoms_are_reordered_among_rejected_barostat_moves():
    system, _, positions = moving_system()
    system.addForce(seeded(openmm.MonteCarloBarostat(50, 300, 3)))
    ours, stock = both_contexts(
        system, positions, lambda: seeded(openmm.LangevinMiddleIntegrator(600, 5, 0.002))
    )
    order = atom_order(ours)
    approach_reordering(ours)
    ours.getIntegrator().step(STEPS_TO_REORDER - 10)
    for _ in range(10):
        ours.getIntegrator().step(1)
        assert_matches_stock(ours, stock)
    assert atom_order(ours) != order
    assert describe(ours)[0]["evaluations"] > 1.3 * STEPS_TO_REORDER
