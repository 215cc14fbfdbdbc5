"""Changes that OpenMM makes to a Context without telling its forces, and repeated evaluations."""

import numpy as np
import openmm
import pytest

from clusterpair import ClusterPairForce
from host_support import (
    STEPS_TO_REORDER,
    approach_reordering,
    assert_matches_stock,
    assert_results_agree,
    atom_order,
    both_contexts,
    moving_system,
    stock_context,
    water_box,
)
from samples import ATOMS, RECTANGULAR_BOX
from support import HAS_GPU, assert_same_bits, engine_context, engines, evaluate, on_gpu, positions_of

REPEATS = 1000 if HAS_GPU else 200


def hot_integrator():
    integrator = openmm.LangevinMiddleIntegrator(600, 5, 0.002)
    integrator.setRandomNumberSeed(1)
    return integrator


def run_until_reordered(context):
    order = atom_order(context)
    approach_reordering(context)
    context.getIntegrator().step(STEPS_TO_REORDER)
    assert atom_order(context) != order


@pytest.mark.parametrize("make_system", [moving_system, on_gpu(water_box)])
def test_changing_one_reordered_molecule_equals_a_fresh_context(make_system):
    system, force, positions = make_system()
    context = engine_context(system, positions, integrator=hot_integrator())
    run_until_reordered(context)
    slot = next(slot for slot, atom in enumerate(atom_order(context)) if slot != atom)
    force.setParticleParameters(slot, -0.6, 0.32, 0.8)
    force.updateParametersInContext(context)
    for _ in range(2):
        assert_matches_stock(context, stock_context(system, positions))
        context.getIntegrator().step(10)


def test_changing_one_exception_or_another_force_after_reordering():
    system, force, positions = moving_system()
    context = engine_context(system, positions)
    assert atom_order(context) != list(range(ATOMS))
    bonds = system.getForce(1)
    bonds.setBondParameters(30, *bonds.getBondParameters(30)[:3], 5e4)
    bonds.updateParametersInContext(context)
    assert_matches_stock(context, stock_context(system, positions))
    index = next(i for i in range(100, 200) if force.getExceptionParameters(i)[2]._value != 0)
    force.setExceptionParameters(index, *force.getExceptionParameters(index)[:2], 0.5, 0.2, 0.3)
    force.updateParametersInContext(context)
    assert_matches_stock(context, stock_context(system, positions))


def test_reinitialize_with_a_new_exception_cutoff_and_box():
    system, force, positions = moving_system()
    context = engine_context(system, positions)
    context.getIntegrator().step(5)
    force.addException(ATOMS - 1, ATOMS - 2, 0.3, 0.3, 0.2)
    force.setCutoffDistance(1.0)
    context.setPeriodicBoxVectors(*(1.05 * RECTANGULAR_BOX))
    context.reinitialize(preserveState=True)
    assert engines(context) == {"clusterpair"}
    assert_matches_stock(context, stock_context(system, positions))


def test_checkpoints_pass_between_the_engine_and_stock():
    system, _, positions = moving_system()
    ours, stock = both_contexts(system, positions)
    for context in ours, stock:  # OpenMM's kernel takes its charges from the checkpoint
        evaluate(context)
        force = context.getSystem().getForce(0)
        force.setParticleParameters(41, -0.6, 0.32, 0.8)
        force.updateParametersInContext(context)
    for source, target in (ours, stock), (stock, ours):
        evaluate(target)  # leaves a pair list of other positions behind
        source.setPeriodicBoxVectors(*(1.02 * RECTANGULAR_BOX))
        source.getIntegrator().step(60)
        target.loadCheckpoint(source.createCheckpoint())
        assert np.array_equal(positions_of(target), positions_of(source))
        assert_results_agree(evaluate(ours), evaluate(stock))


def test_checkpoint_undoes_a_reordering():
    system, _, positions = moving_system()
    context = engine_context(system, positions, integrator=hot_integrator())
    expected, checkpoint = evaluate(context), context.createCheckpoint()
    run_until_reordered(context)
    context.loadCheckpoint(checkpoint)
    assert_same_bits(evaluate(context), expected)


@pytest.mark.parametrize("make_system", [moving_system, on_gpu(water_box)])
@pytest.mark.parametrize("nested", [False, True], ids=["alone", "in CustomCVForce"])
def test_one_state_always_gives_the_same_bits(make_system, nested):
    system, force, positions = make_system()
    if nested:
        holder = openmm.CustomCVForce("energy")
        holder.addCollectiveVariable("energy", ClusterPairForce(force))
        system.addForce(holder)
    context = engine_context(system, positions)
    expected = evaluate(context)
    for _ in range(REPEATS):
        assert_same_bits(evaluate(context), expected)


@pytest.mark.parametrize("make_system", [moving_system, on_gpu(water_box)])
def test_evaluation_right_after_an_update_gives_the_same_bits(make_system):
    system, force, positions = make_system()
    force.setParticleParameters(0, 0.1, 0.3, 0.5)  # no longer like its neighbours, so nothing is reordered
    context = engine_context(system, positions)
    first = {}
    for repeat in range(REPEATS // 2):
        charge = 0.2 + 0.1 * (repeat % 3)
        force.setParticleParameters(0, charge, 0.3, 0.5)
        force.updateParametersInContext(context)
        result = evaluate(context)
        assert_same_bits(result, first.setdefault(charge, result))
    assert len({result.energy for result in first.values()}) == 3
    assert_matches_stock(context, stock_context(system, positions))


@pytest.mark.parametrize("precision", ["single", on_gpu("mixed"), on_gpu("double")])
@pytest.mark.parametrize("distance", [0.03, on_gpu(0.06)])
def test_clash_is_visible_and_the_minimizer_resolves_it(precision, distance):
    system, _, positions = moving_system()
    positions[-1] = positions[-2] + [distance, 0, 0]
    context = engine_context(system, positions, precision)
    push = context.getState(forces=True).getForces(asNumpy=True)._value[-1, 0]
    assert push > 1e9  # the true force is over 2^31, and must not wrap around
    openmm.LocalEnergyMinimizer.minimize(context, 10, 100)
    assert np.linalg.norm(np.subtract(*positions_of(context)[-2:])) > 0.2
    assert np.abs(evaluate(context).forces).max() < 1e4
    assert engines(context) == {"clusterpair"}
