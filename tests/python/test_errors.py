"""Bad input gives an OpenMMException that names the cause."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce
from samples import ATOMS, RECTANGULAR_BOX, add_bonds, chains_and_ions
from support import HAS_GPU, assert_agree, create_context, engine_context, evaluate, plain, same_device


def use_table(force, last_type):
    force.setCombinationRule(ClusterPairForce.TypeTable)
    force.setTypeTable(np.zeros((2, 2)), np.zeros((2, 2)))
    force.setParticleType(ATOMS - 1, last_type)


def switch_at(force, distance):
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(distance)


BAD_FORCES = {
    "negative sigma": (lambda force: force.setParticleParameters(3, 0, -0.1, 1), "sigma"),
    "negative epsilon": (lambda force: force.setParticleParameters(3, 0, 0.1, -1), "epsilon"),
    "NaN charge": (lambda force: force.setParticleParameters(3, np.nan, 0.1, 1), "particle 3"),
    "bad index": (lambda force: force.addException(0, ATOMS, 0, 1, 0), "Illegal particle index"),
    "extra particle": (lambda force: force.addParticle(0, 1, 0), "as many particles"),
    "cutoff over half the box": (lambda force: force.setCutoffDistance(1.3), "half the periodic box"),
    "negative cutoff": (lambda force: force.setCutoffDistance(-1), "cutoff"),
    "switch beyond the cutoff": (lambda force: switch_at(force, 1.0), "Switching distance"),
    "huge grid": (lambda force: force.setPMEParameters(3, 2**30, 8, 8), "grid"),
    "type outside the table": (lambda force: use_table(force, 2), "type"),
    "long LJ cutoff": (lambda force: force.setLJCutoffDistance(1.0), "cutoff"),
}


@pytest.mark.parametrize("name", BAD_FORCES)
def test_bad_force(name):
    change, message = BAD_FORCES[name]
    system, force, positions = chains_and_ions()
    change(force)
    with pytest.raises(openmm.OpenMMException, match=message):
        engine_context(system, positions)


@pytest.mark.parametrize("tolerance", [0, 0.6, np.nan])
def test_bad_ewald_tolerance(tolerance):
    system, force, positions = chains_and_ions(ClusterPairForce.Ewald)
    force.setEwaldErrorTolerance(tolerance)
    with pytest.raises(openmm.OpenMMException, match="error tolerance"):
        engine_context(system, positions)


def test_context_survives_a_box_under_two_cutoffs():
    system, _, positions = chains_and_ions()
    context = engine_context(system, positions)
    before = evaluate(context)
    context.setPeriodicBoxVectors(*np.diag([2.4, 1.7, 2.6]))
    with pytest.raises(openmm.OpenMMException, match="twice the"):
        evaluate(context)
    context.setPeriodicBoxVectors(*RECTANGULAR_BOX)
    assert_agree(evaluate(context), before)


@pytest.mark.parametrize(("value", "devices"), [(np.nan, 1), (np.inf, 1), (np.nan, 2)])
def test_context_survives_a_position_that_is_not_finite(value, devices):
    system, _, positions = chains_and_ions()
    context = engine_context(system, positions, **same_device(devices))
    before = evaluate(context)
    broken = positions.copy()
    broken[17, 1] = value
    context.setPositions(broken)
    with pytest.warns(RuntimeWarning, match="Particle coordinate is NaN: the position of particle 17 "):
        assert np.isnan(plain(context.getState(energy=True).getPotentialEnergy()))
    with pytest.raises(openmm.OpenMMException, match=r"^Particle coordinate is NaN"):
        clusterpair.virial(context)
    context.setPositions(positions)
    assert_agree(evaluate(context), before)


@pytest.mark.parametrize(
    "variable",
    [
        "OPENMM_CLUSTERPAIR",
        "CLUSTERPAIR_TIMERS",
        "CLUSTERPAIR_LANES",
        "CLUSTERPAIR_LAUNCHES",
        "CLUSTERPAIR_SELF_CHECK",
    ],
)
def test_bad_variable(monkeypatch, variable):
    monkeypatch.setenv(variable, "yes")
    system, _, positions = chains_and_ions()
    with pytest.raises(openmm.OpenMMException, match=f"{variable} must be .* 'yes'"):
        engine_context(system, positions)


@pytest.mark.skipif(HAS_GPU, reason="needs PoCL to be the device")
def test_pocl_is_refused_with_a_method_that_gives_wrong_forces(monkeypatch):
    monkeypatch.setenv("POCL_WORK_GROUP_METHOD", "loopvec")
    system, _, positions = chains_and_ions()
    with pytest.raises(openmm.OpenMMException, match="POCL_WORK_GROUP_METHOD=cbs"):
        engine_context(system, positions)


@pytest.mark.skipif(HAS_GPU, reason="needs PoCL to be the device")
def test_a_bad_driver_is_refused_without_a_pair_force_or_a_step(monkeypatch):
    monkeypatch.setenv("POCL_WORK_GROUP_METHOD", "loopvec")
    monkeypatch.setenv("OPENMM_CLUSTERPAIR", "1")
    system, _, positions = chains_and_ions()
    system.removeForce(0)
    add_bonds(system)
    with pytest.raises(openmm.OpenMMException, match="POCL_WORK_GROUP_METHOD=cbs"):
        create_context(system, positions, "OpenCL", openmm.VariableVerletIntegrator(0.001))


@pytest.mark.skipif(HAS_GPU, reason="needs PoCL to be the device")
def test_old_pocl_is_refused():
    script = (
        "import samples, support; system, _, positions = samples.chains_and_ions(); "
        "support.engine_context(system, positions)"
    )
    environment = {**os.environ, "POCL_DRIVER_VERSION_OVERRIDE": "5.0"}
    result = subprocess.run(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parent,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "OpenMMException: ClusterPairForce: PoCL 5.0 can abort" in result.stderr
