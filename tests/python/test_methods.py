"""NonbondedForce's methods and settings, against an independent sum and the Reference platform."""

import numpy as np
import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce
from independent_sum import IndependentSum
from samples import ATOMS, RECTANGULAR_BOX, TRICLINIC_BOX, chains_and_ions, scattered_positions
from support import TOLERANCE, assert_agree, engine_context, evaluate, on_gpu, plain, reference_for

METHODS = ["NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic", "Ewald", "PME", "LJPME"]
# How far the samples' meshes and wave sum are from converged.
TRUNCATION_ERROR = {"Ewald": 5e-4, "PME": 1e-4, "LJPME": 1e-4}


def assert_right(context, force, positions, box, method="PME", precision="single"):
    result = evaluate(context)
    exact = IndependentSum(force, positions, box).result
    assert_agree(result, exact, TRUNCATION_ERROR.get(method, TOLERANCE[precision]))
    assert_agree(result, reference_for(context), TOLERANCE[precision])


@pytest.mark.parametrize(
    ("method", "precision"),
    [
        (method, precision) if precision == "single" or method == "PME" else on_gpu(method, precision)
        for method in METHODS
        for precision in TOLERANCE
    ],
)
def test_method(method, precision):
    system, force, positions = chains_and_ions(getattr(ClusterPairForce, method))
    context = engine_context(system, positions, precision)
    assert_right(context, force, positions, RECTANGULAR_BOX, method, precision)
    assert clusterpair.describe(context)[0]["evaluations"] == 1


@pytest.mark.parametrize("method", ["CutoffPeriodic", "PME", "LJPME"])
def test_box_that_turns_triclinic(method):
    # OpenMM allows this only if the System's own box is triclinic.
    system, force, positions = chains_and_ions(getattr(ClusterPairForce, method), TRICLINIC_BOX)
    context = engine_context(system, scattered_positions(RECTANGULAR_BOX, seed=2))
    context.setPeriodicBoxVectors(*RECTANGULAR_BOX)
    evaluate(context)
    context.setPeriodicBoxVectors(*TRICLINIC_BOX)
    context.setPositions(positions)
    assert_right(context, force, positions, TRICLINIC_BOX, method)


@pytest.mark.parametrize("correction", [False, True])
def test_switch_and_dispersion_correction(correction):
    system, force, positions = chains_and_ions(ClusterPairForce.CutoffPeriodic)
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(0.5)
    force.setUseDispersionCorrection(correction)
    force.setReactionFieldDielectric(10)
    assert_right(engine_context(system, positions), force, positions, RECTANGULAR_BOX, "CutoffPeriodic")


@pytest.mark.parametrize("periodic", [False, True])
def test_exceptions_across_the_box(periodic):
    system, force, positions = chains_and_ions()
    force.setExceptionsUsePeriodicBoundaryConditions(periodic)
    force.addException(ATOMS - 1, ATOMS - 2, 0.7, 0.3, 0.4)
    wrapped = positions % np.diag(RECTANGULAR_BOX)
    assert_right(engine_context(system, wrapped), force, wrapped, RECTANGULAR_BOX)


def test_force_groups():
    system, force, positions = chains_and_ions()
    force.setForceGroup(3)
    force.setReciprocalSpaceForceGroup(5)
    context = engine_context(system, positions)
    for groups in ({3}, {5}, {3, 5}):
        assert_agree(evaluate(context, groups), reference_for(context, groups))
    nothing = evaluate(context, {0})
    assert nothing.energy == 0 and not nothing.forces.any()


def test_energy_alone_and_forces_alone():
    system, _, positions = chains_and_ions()
    context = engine_context(system, positions)
    energy = plain(context.getState(energy=True).getPotentialEnergy())
    forces = plain(context.getState(forces=True).getForces(asNumpy=True))
    assert_agree(evaluate(context)._replace(energy=energy, forces=forces), reference_for(context))


def test_direct_space_left_out():
    system, force, positions = chains_and_ions()
    force.setIncludeDirectSpace(False)
    context = engine_context(system, positions)
    result = evaluate(context)
    assert_agree(result, reference_for(context))
    mesh_energy = IndependentSum(force, positions, RECTANGULAR_BOX).terms["coulomb_reciprocal"]
    assert result.energy == pytest.approx(mesh_energy, rel=TRUNCATION_ERROR["PME"])


def test_two_forces():
    system, force, positions = chains_and_ions()
    second = ClusterPairForce(force)
    second.setForceGroup(2)
    second.setCutoffDistance(1.1)
    for i in range(0, ATOMS, 3):
        second.setParticleParameters(i, 0.1, 0.2, 0.3)
    system.addForce(second)
    context = engine_context(system, positions)
    assert [entry["index"] for entry in clusterpair.describe(context)] == [0, 1]
    for groups in ({0}, {2}, {0, 2}):
        assert_agree(evaluate(context, groups), reference_for(context, groups))


def test_explicit_meshes_are_reported():
    system, force, positions = chains_and_ions(ClusterPairForce.LJPME)
    context = engine_context(system, positions)
    assert list(force.getPMEParametersInContext(context)) == [3.6, 40, 42, 44]
    assert list(force.getLJPMEParametersInContext(context)) == [3.0, 24, 25, 28]


def test_automatic_mesh_is_at_least_as_fine_as_openmms():
    system, force, positions = chains_and_ions()
    force.setPMEParameters(0, 0, 0, 0)
    context = engine_context(system, positions)
    alpha, *sizes = force.getPMEParametersInContext(context)
    tolerance = force.getEwaldErrorTolerance()
    assert alpha == pytest.approx(np.sqrt(-np.log(2 * tolerance)) / 0.9, rel=1e-14)
    assert all(sizes >= 2 * alpha * np.diag(RECTANGULAR_BOX) / (3 * tolerance**0.2))
    force.setPMEParameters(alpha, *sizes)
    assert_agree(evaluate(context), reference_for(context))


def test_mesh_queries_without_a_mesh():
    system, force, positions = chains_and_ions(ClusterPairForce.CutoffPeriodic)
    context = engine_context(system, positions)
    with pytest.raises(openmm.OpenMMException, match="not using PME"):
        force.getPMEParametersInContext(context)
    with pytest.raises(openmm.OpenMMException, match="not using LJPME"):
        force.getLJPMEParametersInContext(context)
