"""Derivatives by the parameters of offsets, against finite differences of the Reference platform's energy."""

import copy
import pickle

import numpy as np
import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce
from custom_support import SOFT_CORE, add_custom
from host_support import plain_copy
from samples import ATOMS, TRICLINIC_BOX, add_bonds, among_inert_atoms, chains_and_ions
from support import (
    HAS_GPU,
    assert_same_bits,
    create_context,
    engine_context,
    evaluate,
    on_gpu,
    plain,
    positions_of,
    same_device,
)

VALUES = {"charge": 0.3, "size": 0.6, "depth": 0.4, "all": 0.7}


def with_offsets(method=ClusterPairForce.PME):
    """Offsets on a chain and an ion. The last parameter acts on everything, and changes the net charge."""
    system, force, positions = chains_and_ions(method, TRICLINIC_BOX)
    for name in VALUES:
        force.addGlobalParameter(name, 0)
        force.addEnergyParameterDerivative(name)
    scales = {"charge": (0.3, 0, 0), "size": (0, 0.04, 0), "depth": (0, 0, 0.5), "all": (-0.5, -0.03, 0.2)}
    one_four = next(i for i in range(6) if plain(force.getExceptionParameters(i)[4]) > 0)
    for name, scale in scales.items():
        for atom in (0, 1, 3, ATOMS - 1):
            force.addParticleParameterOffset(name, atom, *scale)
        force.addExceptionParameterOffset(name, one_four, *scale)
    return system, force, positions


def with_a_soft_core_too():
    system, force, positions = with_offsets()
    soft_core = add_custom(system, force, SOFT_CORE.replace("lambda", "all"), all=0, power=2)
    soft_core.addEnergyParameterDerivative("all")
    return system, force, positions


def at_values(context):
    for name, value in VALUES.items():
        context.setParameter(name, value)
    return context


def derivatives_of(context, groups=-1):
    return dict(context.getState(parameterDerivatives=True, groups=groups).getEnergyParameterDerivatives())


def differences(system, positions, groups=-1):
    reference, slopes = at_values(create_context(plain_copy(system), positions, "Reference")), {}
    for name, value in VALUES.items():
        energies = []
        for step in (1e-4, -1e-4):
            reference.setParameter(name, value + step)
            energies.append(plain(reference.getState(energy=True, groups=groups).getPotentialEnergy()))
        reference.setParameter(name, value)
        slopes[name] = (energies[0] - energies[1]) / 2e-4
    assert np.abs(list(slopes.values())).max() > 1
    return slopes


def close_to(expected):
    """An atom's Coulomb slope is what is left of terms of some 1000 kJ/mol."""
    return pytest.approx(expected, rel=2e-5, abs=2e-3)


@pytest.mark.parametrize(
    ("method", "devices"),
    [
        (ClusterPairForce.PME, 1),
        on_gpu(ClusterPairForce.PME, 2),
        (ClusterPairForce.LJPME, 1),
        *(pytest.param(method, 1, marks=pytest.mark.exhaustive) for method in range(3)),
    ],
)
def test_each_force_group(method, devices):
    system, force, positions = with_offsets(method)
    force.setReciprocalSpaceForceGroup(2)
    context = at_values(engine_context(system, positions, **same_device(devices)))
    for groups in ({0}, {2}, {0, 2}) if method >= force.PME else ({0},):
        assert derivatives_of(context, groups) == close_to(differences(system, positions, groups))
    assert derivatives_of(context, {1}) == dict.fromkeys(VALUES, 0)


def test_they_add_to_a_custom_forces_and_reach_a_custom_integrator():
    system, _, positions = with_a_soft_core_too()
    integrator = openmm.CustomIntegrator(0.001)
    integrator.addGlobalVariable("slope", 0)
    integrator.addComputeGlobal("slope", "deriv(energy, all)")
    context = at_values(engine_context(system, positions, integrator=integrator))
    expected = differences(system, positions)
    found = derivatives_of(context)
    assert {name: found[name] for name in VALUES} == close_to(expected)
    integrator.step(2)
    assert integrator.getGlobalVariableByName("slope") == close_to(expected["all"])


def test_an_integrator_that_wants_no_forces_and_an_update():
    system, force, positions = with_offsets()
    integrator = openmm.CustomIntegrator(0.001)
    integrator.addGlobalVariable("sum", 0)
    integrator.addComputeGlobal("sum", "1e-20*energy + deriv(energy, charge)")
    context = at_values(engine_context(system, positions, integrator=integrator))
    for _ in range(2):
        integrator.step(1)
        assert integrator.getGlobalVariableByName("sum") == close_to(differences(system, positions)["charge"])
        force.setParticleParameterOffset(0, "charge", 50, 1.5, 0, 0)
        force.updateParametersInContext(context)


def test_a_running_sum_while_all_else_changes():
    """The integrator takes a step's derivatives only after the next evaluation has begun."""
    system, force, positions = with_a_soft_core_too()
    integrator = openmm.CustomIntegrator(0.001)
    integrator.addGlobalVariable("work", 0)
    integrator.addComputeGlobal("work", "work + deriv(energy, all) + all*deriv(energy, size)")
    integrator.addComputeGlobal("all", "all - 0.1")
    integrator.addComputePerDof("x", "1.002*x")
    # On a GPU in single precision, the step and getState agree only to rounding.
    context, expected = at_values(engine_context(system, positions, "double", integrator)), 0
    for step in range(4):
        slopes = derivatives_of(context)
        expected += slopes["all"] + context.getParameter("all") * slopes["size"]
        integrator.step(1)
        context.setPeriodicBoxVectors(
            *(1.01 * vector for vector in context.getState().getPeriodicBoxVectors())
        )
        force.setParticleParameterOffset(0, "size", 50 + step, 1.5, 0, 0)
        force.updateParametersInContext(context)
    assert integrator.getGlobalVariableByName("work") == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("inert_count", [20_000, on_gpu(70_000)])
def test_a_running_sum_has_the_same_bits_on_one_queue(inert_count):
    """With three queues the derivatives run beside the evaluation, and the move must wait for them.

    On an H100 the smaller System has its mesh in the main queue, and the larger one in the side queue.
    """
    system, force, positions = with_offsets()
    if HAS_GPU:
        positions = among_inert_atoms(system, force, positions, inert_count)
    sums = {}
    for disabled in ("false", "true"):
        integrator = openmm.CustomIntegrator(0.001)
        integrator.addGlobalVariable("work", 0)
        integrator.addComputeGlobal("work", "work + deriv(energy, all)")
        integrator.addComputePerDof("x", "1.0005*x")
        context = engine_context(system, positions, integrator=integrator, DisablePmeStream=disabled)
        at_values(context).getIntegrator().step(100)
        sums[clusterpair.describe(context)[0]["queues"]] = integrator.getGlobalVariableByName("work")
    assert sums[3] == sums[1] != 0


def test_an_integrator_names_particles_that_coincide_until_they_part():
    system, _, positions = with_offsets()
    integrator = openmm.CustomIntegrator(0.001)
    integrator.addGlobalVariable("slope", 0)
    integrator.addComputeGlobal("slope", "deriv(energy, all)")
    clashing = np.array(positions)
    clashing[3] = clashing[0]
    context = at_values(engine_context(system, clashing, integrator=integrator))
    for _ in range(2):
        with pytest.raises(
            openmm.OpenMMException, match=r"is infinite: the particles of exception \d+ coincide"
        ):
            integrator.step(1)
            integrator.getGlobalVariable(0)
    context.setPositions(positions)
    integrator.step(1)
    assert integrator.getGlobalVariable(0) == close_to(differences(system, positions)["all"])


def test_inside_a_collective_variable():
    system, force, positions = with_offsets()
    outer = openmm.CustomCVForce("3*inner")
    outer.addCollectiveVariable("inner", ClusterPairForce(force))
    outer.addGlobalParameter("all", 0)
    outer.addEnergyParameterDerivative("all")  # without one of its own, it passes none on
    system.removeForce(0)
    system.addForce(outer)
    assert derivatives_of(at_values(engine_context(system, positions))) == close_to(
        differences(system, positions)
    )


def test_an_infinite_derivative_is_named_only_when_it_is_read():
    system, force, positions = with_offsets()
    force.setParticleParameters(3, 0.1, 0.2, 0)
    context = engine_context(system, positions)
    evaluate(context)
    with pytest.raises(openmm.OpenMMException, match=r"by 'depth' is infinite.*epsilon of particle 3"):
        derivatives_of(context)
    assert derivatives_of(at_values(context)) == close_to(differences(system, positions))


def test_the_trajectory_keeps_its_bits():
    def run(asks):
        system, _, positions = with_offsets()
        add_bonds(system)
        if not asks:
            system = plain_copy(system)
            clusterpair.accelerate(system)
        context = at_values(engine_context(system, positions))
        context.setVelocitiesToTemperature(300, 1)
        for _ in range(5):
            context.getIntegrator().step(10)
            assert not asks or all(derivatives_of(context).values())
        return positions_of(context), evaluate(context)

    (asked, asked_result), (unasked, unasked_result) = run(True), run(False)
    assert np.array_equal(asked, unasked)
    assert_same_bits(asked_result, unasked_result)


def names_of(force):
    view = ClusterPairForce.cast(force)
    return [view.getEnergyParameterDerivativeName(i) for i in range(view.getNumEnergyParameterDerivatives())]


def test_copies_and_files_keep_the_names():
    system, force, _ = with_offsets()
    force.addEnergyParameterDerivative("size")
    xml = openmm.XmlSerializer.serialize(system)
    reread = openmm.XmlSerializer.deserialize(xml)
    for each in (force, reread.getForce(0), copy.copy(force), pickle.loads(pickle.dumps(force))):
        assert names_of(each) == list(VALUES)
    with pytest.raises(openmm.OpenMMException, match="no global parameter 'other'"):
        openmm.XmlSerializer.deserialize(xml.replace('<Parameter name="size"/>', '<Parameter name="other"/>'))
    with pytest.raises(openmm.OpenMMException, match="no derivative 4"):
        force.getEnergyParameterDerivativeName(4)


def test_accelerate_keeps_the_names_and_restore_says_that_they_are_lost():
    source, force, _ = chains_and_ions()
    force.addGlobalParameter("charge", 0)
    system = plain_copy(source)
    clusterpair.accelerate(system)
    ClusterPairForce.cast(system.getForce(0)).addEnergyParameterDerivative("charge")
    clusterpair.accelerate(system)
    assert names_of(system.getForce(0)) == ["charge"]
    assert "lost its parameter derivatives" in clusterpair.restore(system)
    clusterpair.accelerate(system)
    assert names_of(system.getForce(0)) == []


def test_another_platform_says_that_it_leaves_them_out():
    system, _, positions = with_offsets()
    with pytest.warns(Warning, match="derivatives of .* need the OpenCL platform"):
        create_context(system, positions, "Reference")
