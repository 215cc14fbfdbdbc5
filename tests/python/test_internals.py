"""What plugin/internals/ assumes of OpenMM. A private member that has changed already stops the build."""

import ctypes
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce
from clusterpair._library import PACKAGE_DIR
from host_support import REORDER_PERIOD, atom_order
from samples import chains_and_ions
from support import assert_agree, create_context, engines, evaluate, reference_for

CHECKOUT = Path(__file__).parents[2]
INTERNALS = CHECKOUT / "plugin" / "internals"
TOOLS = Path(sys.prefix, "bin")


def test_openmm_has_the_functions_that_run_takes_the_place_of():
    library = (PACKAGE_DIR / "libOpenMMClusterPairPreload.so").read_bytes()
    symbols = {name.decode() for name in re.findall(rb"_ZNK?6OpenMM\w+", library)}
    assert len(symbols) == (INTERNALS / "symbols.h").read_text().count("_SYMBOL ") > 0
    for symbol in symbols:
        assert hasattr(ctypes.CDLL("libOpenMMOpenCL.so"), symbol)  # which also searches libOpenMM.so


def test_every_force_and_integrator_of_openmm_has_been_classified():
    """For a new class, see whether its OpenCL kernel uses getNonbondedUtilities(), and add its row."""
    listed = set(re.findall(r'{"(\w+)",', (INTERNALS / "OpenMMClasses.cpp").read_text()))
    others = {"CompoundIntegrator", "DrudeIntegrator"}
    classes = {
        name
        for name, each in vars(openmm.openmm).items()
        if isinstance(each, type) and issubclass(each, openmm.Force | openmm.Integrator)
    }
    assert classes - others - {"Force", "Integrator"} == listed - {"ClusterPairForce"}


def gas(kind):
    system, force = openmm.System(), kind()
    system.setDefaultPeriodicBoxVectors(*4 * np.eye(3))
    force.setNonbondedMethod(force.CutoffPeriodic)
    for _ in range(50):
        system.addParticle(1)
        force.addParticle(0, 0.3, 0)
    system.addForce(force)
    return system


@pytest.mark.parametrize(("kind", "reorderings"), [(openmm.NonbondedForce, 2), (ClusterPairForce, 1)])
def test_openmm_reorders_by_a_counter_that_the_plugin_can_hold_back(kind, reorderings):
    steps = int(re.search(r"hostReorderSteps = (\d+)", (INTERNALS / "ReorderSteps.h").read_text())[1])
    random = np.random.default_rng(1)
    context = create_context(gas(kind), random.uniform(0, 4, (50, 3)), "OpenCL")
    context.setVelocities(random.normal(0, 10, (50, 3)))
    context.setStepCount(REORDER_PERIOD - 2 * steps - 20)
    context.getIntegrator().step(1)
    order, changes = atom_order(context), []
    for _ in range(2 * steps // 10 + 4):
        context.getIntegrator().step(10)
        if order != (order := atom_order(context)):
            changes.append(context.getStepCount())
    assert len(changes) == reorderings
    if kind is ClusterPairForce:
        assert changes[0] == pytest.approx(REORDER_PERIOD, abs=10)
    else:
        assert changes[1] - changes[0] == pytest.approx(steps, abs=10)


def test_the_state_kernel_is_the_one_that_the_plugin_replaces():
    """Any other class is refused. The plugin's remembers why its Context uses the engine."""
    clusterpair.enable()
    context = create_context(gas(openmm.NonbondedForce), np.eye(50, 3), "OpenCL")
    clusterpair.disable()
    assert "enable()" in clusterpair.describe(context)[0]["reason"]


def test_updates_go_to_the_private_kernel():
    system, force, positions = chains_and_ions(ClusterPairForce.CutoffPeriodic)
    force.setCombinationRule(force.Geometric)
    context = create_context(system, positions, "Reference")
    before = evaluate(context)
    force.setParticleParameters(0, 1.5, 0.3, 0.5)
    force.updateParametersInContext(context)
    assert abs(evaluate(context).energy - before.energy) > 1
    assert_agree(evaluate(context), reference_for(context))


def test_a_context_can_be_handed_to_another_platform():
    clusterpair.enable(redirect=True)
    context = create_context(gas(openmm.NonbondedForce), np.eye(50, 3), "HIP", UseBlockingSync="true")
    context.reinitialize()
    assert context.getPlatform().getName() == "OpenCL" and engines(context) == {"clusterpair"}


def test_only_nested_contexts_have_the_same_queue():
    """The plugin tells families apart by it. The second one here is built on the first one's cl_context."""
    system = gas(ClusterPairForce)
    outer = openmm.CustomCVForce("inner")
    outer.addCollectiveVariable("inner", ClusterPairForce(system.getForce(0)))
    alone = create_context(system, np.eye(50, 3), "OpenCL")
    nesting = gas(ClusterPairForce)
    nesting.addForce(outer)
    nested = create_context(nesting, np.eye(50, 3), "OpenCL")
    assert [len(clusterpair.describe(each)) for each in (alone, nested)] == [1, 2]


@pytest.mark.parametrize(
    ("version", "option", "variable", "outcome"),
    [
        (openmm.__version__, "", "", ""),
        ("8.7.0", "", "", "CMake Error"),
        ("8.60", "", "0", "CMake Error"),
        ("9.0", "ON", "", "CMake Warning"),
        ("9.0", "", "1", "CMake Warning"),
    ],
)
def test_an_untested_openmm_is_refused_unless_allowed(version, option, variable, outcome):
    switch = "CLUSTERPAIR_ALLOW_UNTESTED_OPENMM"
    words = [
        TOOLS / "cmake",
        f"-DOpenMM_VERSION={version}",
        f"-D{switch}={option}",
        "-P",
        "TestedOpenMM.cmake",
    ]
    environment = {**os.environ, switch: variable}
    result = subprocess.run(
        words, cwd=CHECKOUT / "cmake", env=environment, capture_output=True, text=True, check=False
    )
    assert result.stderr.split(" at ")[0] == outcome
    assert (result.returncode != 0) == (switch in result.stderr) == (outcome == "CMake Error")
