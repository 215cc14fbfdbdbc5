"""The engine under OpenMM's integrators, minimizer, barostat, virtual sites and checkpoints."""

import numpy as np
import openmm
import pytest

import clusterpair
from samples import ATOMS, RECTANGULAR_BOX, add_bonds, chains_and_ions
from support import (
    assert_agree,
    assert_same_bits,
    create_context,
    engine_context,
    evaluate,
    plain,
    positions_of,
    reference_for,
)

NONBONDED = {0}
# Atoms that have moved are not exact in single precision, and a pair may fall either side of the cutoff.
MOVED_TOLERANCE = 3e-5


def moving_system():
    system, force, positions = chains_and_ions()
    add_bonds(system)
    return system, force, positions


def warm_context(system, positions):
    context = engine_context(system, positions)
    context.setVelocitiesToTemperature(300, 1)
    return context


def assert_matches_reference(context):
    assert_agree(evaluate(context, NONBONDED), reference_for(context, NONBONDED), MOVED_TOLERANCE)


def test_trajectory_follows_the_reference_platform():
    system, _, positions = moving_system()
    context = warm_context(system, positions)
    reference = create_context(system, positions, "Reference")
    reference.setVelocities(context.getState(velocities=True).getVelocities())
    for each in (context, reference):
        each.getIntegrator().step(100)
    assert np.abs(positions_of(reference) - positions).max() > 0.05
    assert np.abs(positions_of(context) - positions_of(reference)).max() < 1e-4


def test_two_runs_give_the_same_bits():
    system, _, positions = moving_system()
    contexts = [warm_context(system, positions) for _ in range(2)]
    for context in contexts:
        context.getIntegrator().step(300)
    assert clusterpair.describe(contexts[0])[0]["searches"] > 1
    assert_same_bits(*map(evaluate, contexts))
    assert_matches_reference(contexts[0])


def test_one_molecule_changes_after_openmm_has_reordered_them():
    system, force, positions = moving_system()
    context = warm_context(system, positions)
    context.getIntegrator().step(20)
    force.setParticleParameters(41, -1.5, 0.32, 0.8)
    force.updateParametersInContext(context)
    assert_matches_reference(context)
    context.getIntegrator().step(20)
    assert_matches_reference(context)


def test_minimizer():
    system, _, positions = moving_system()
    context = engine_context(system, positions)
    start = evaluate(context)
    openmm.LocalEnergyMinimizer.minimize(context, 10, 100)
    assert evaluate(context).energy < start.energy - 500
    assert_matches_reference(context)


def test_minimizer_resolves_a_clash_that_overflows_the_force_buffer():
    system, _, positions = moving_system()
    positions[-1] = positions[-2] + [0.05, 0, 0]
    context = engine_context(system, positions)
    assert np.abs(evaluate(context).forces).max() > 2**30
    openmm.LocalEnergyMinimizer.minimize(context, 10, 100)
    assert np.linalg.norm(np.subtract(*positions_of(context)[-2:])) > 0.2
    assert np.abs(evaluate(context).forces).max() < 1e4


def test_barostat():
    system, _, positions = moving_system()
    barostat = openmm.MonteCarloBarostat(2000, 300, 2)
    barostat.setRandomNumberSeed(1)
    system.addForce(barostat)
    context = warm_context(system, positions)
    for _ in range(4):
        context.getIntegrator().step(25)
        assert_matches_reference(context)
    assert plain(context.getState().getPeriodicBoxVolume()) < 0.95 * np.linalg.det(RECTANGULAR_BOX)


def test_virtual_site():
    system, force, positions = moving_system()
    site = ATOMS - 1
    system.setParticleMass(site, 0)
    system.setVirtualSite(site, openmm.ThreeParticleAverageSite(0, 1, 2, 0.5, 0.25, 0.25))
    for atom in range(4):
        force.addException(site, atom, 0, 1, 0)
    context = warm_context(system, positions)
    context.computeVirtualSites()
    context.getIntegrator().step(10)
    actual, expected = evaluate(context, NONBONDED), reference_for(context, NONBONDED)
    assert_agree(
        *(result._replace(forces=result.forces[:site]) for result in (actual, expected)), MOVED_TOLERANCE
    )


@pytest.mark.parametrize("same_context", [True, False])
def test_checkpoint_resumes_with_the_same_bits(same_context):
    system, _, positions = moving_system()
    context = warm_context(system, positions)
    context.getIntegrator().step(37)
    checkpoint = context.createCheckpoint()
    context.getIntegrator().step(60)
    expected = evaluate(context)

    resumed = context if same_context else engine_context(system, positions)
    resumed.loadCheckpoint(checkpoint)
    resumed.getIntegrator().step(60)
    assert_same_bits(evaluate(resumed), expected)


def test_reinitialize_reads_new_settings():
    system, force, positions = moving_system()
    context = warm_context(system, positions)
    context.getIntegrator().step(5)
    force.setNonbondedMethod(force.CutoffPeriodic)
    context.reinitialize(preserveState=True)
    (description,) = clusterpair.describe(context)
    assert description["engine"] == "clusterpair" and "coulomb_mesh" not in description
    assert_matches_reference(context)
