"""Parameter offsets and updates in a Context."""

import numpy as np
import openmm
import pytest

from clusterpair import ClusterPairForce
from samples import ATOMS, chains_and_ions
from support import assert_agree, create_context, engine_context, evaluate, plain, reference_for


def first_14_exception(force):
    return next(i for i in range(force.getNumExceptions()) if plain(force.getExceptionParameters(i)[4]) != 0)


@pytest.mark.parametrize("method", [ClusterPairForce.PME, ClusterPairForce.LJPME])
def test_offsets_follow_global_parameters(method):
    system, force, positions = chains_and_ions(method)
    force.addGlobalParameter("charging", 0.25)
    force.addGlobalParameter("growth", 0)
    force.addParticleParameterOffset("charging", 5, 1.0, 0, 0)
    force.addParticleParameterOffset("growth", 5, -0.2, 0.03, 0.5)
    force.addParticleParameterOffset("growth", ATOMS - 1, 0, -0.05, 1.0)
    force.addExceptionParameterOffset("charging", first_14_exception(force), 0.3, 0.01, 0.2)
    force.addExceptionParameterOffset("growth", 0, 0.05, 0, 0)
    context = engine_context(system, positions)
    energies = set()
    for charging, growth in [(0.25, 0), (1, 0), (1, 1), (-0.5, 0.3)]:
        context.setParameter("charging", charging)
        context.setParameter("growth", growth)
        result = evaluate(context)
        assert_agree(result, reference_for(context))
        energies.add(round(result.energy))
    assert len(energies) == 4


@pytest.mark.parametrize("platform", ["OpenCL", "Reference", "CPU"])
def test_update(platform):
    system, force, positions = chains_and_ions()
    on_engine = platform == "OpenCL"
    context = engine_context(system, positions) if on_engine else create_context(system, positions, platform)
    before = evaluate(context)
    for i in range(1, ATOMS, 7):
        force.setParticleParameters(i, 0.6, 0.31, 0.9)
    exception = first_14_exception(force)
    force.setExceptionParameters(exception, *force.getExceptionParameters(exception)[:2], 0.4, 0.2, 1.5)
    assert_agree(evaluate(context), before)
    force.updateParametersInContext(context)
    after = evaluate(context)
    assert abs(after.energy - before.energy) > 100
    assert_agree(after, reference_for(context), 1e-5 if on_engine else 1e-4)


def test_update_of_an_offset():
    system, force, positions = chains_and_ions()
    force.addGlobalParameter("lambda", 0.5)
    force.addParticleParameterOffset("lambda", 3, 1.0, 0, 0)
    context = engine_context(system, positions)
    evaluate(context)
    force.setParticleParameterOffset(0, "lambda", 3, -2.0, 0.02, 0.3)
    force.updateParametersInContext(context)
    assert_agree(evaluate(context), reference_for(context))


def test_update_leaves_the_settings_of_the_context():
    system, force, positions = chains_and_ions()
    context = engine_context(system, positions)
    before = evaluate(context)
    force.setNonbondedMethod(ClusterPairForce.NoCutoff)
    force.setCutoffDistance(0.5)
    force.updateParametersInContext(context)
    assert_agree(evaluate(context), before)


def test_update_of_the_type_table():
    system, force, positions = chains_and_ions()
    expected = reference_for(create_context(system, positions, "Reference"))
    parameters = [list(map(plain, force.getParticleParameters(i)[1:])) for i in range(ATOMS)]
    kinds, types = np.unique(parameters, axis=0, return_inverse=True)
    sigma, epsilon = np.add.outer(kinds[:, 0], kinds[:, 0]) / 2, np.sqrt(np.outer(kinds[:, 1], kinds[:, 1]))
    force.setCombinationRule(ClusterPairForce.TypeTable)
    force.setTypeTable(np.zeros_like(sigma), np.zeros_like(sigma))
    context = engine_context(system, positions)
    assert abs(evaluate(context).energy - expected.energy) > 10

    force.setTypeTable(4 * epsilon * sigma**12, 4 * epsilon * sigma**6)
    force.setParticleTypes(types)
    force.updateParametersInContext(context)
    assert_agree(evaluate(context), expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda force: force.setParticleParameters(2, 0, -0.1, 1), "sigma"),
        (lambda force: force.setParticleParameters(2, np.nan, 0.1, 1), "particle 2"),
        (lambda force: force.addParticle(0, 0.3, 1), "particles"),
        (lambda force: force.addException(0, 100, 0, 1, 0), "exceptions"),
        (lambda force: force.setExceptionParameters(0, 0, 100, 0, 1, 0), "exception"),
        (lambda force: force.addGlobalParameter("late", 1), "late"),
    ],
)
def test_refused_update_changes_nothing(change, message):
    system, force, positions = chains_and_ions()
    context = engine_context(system, positions)
    before = evaluate(context)
    force.setParticleParameters(0, 2, 0.3, 1)
    change(force)
    with pytest.raises(openmm.OpenMMException, match=message):
        force.updateParametersInContext(context)
    assert_agree(evaluate(context), before)
