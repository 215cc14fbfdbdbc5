"""DrudeForce and DrudeLangevinIntegrator on the engine."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import openmm
import pytest

from clusterpair._library import PACKAGE_DIR
from step_support import (
    Molecules,
    assert_in_step,
    both_steps,
    integrator_entry,
    motion_of,
    step_context,
    step_engines,
    verlet,
)
from support import assert_agree, evaluate, on_gpu, plain, reference_for, same_device
from test_queued_steps import count, hot_gas, run, start

WALL = 0.004


def polarizable():
    """Waters, an ion, and molecules whose dipoles have each choice of axes and screen one another."""
    molecules, force = Molecules(), openmm.DrudeForce()
    force.setForceGroup(1)

    def polarize(parent, *axes):
        drude = molecules.add(0.4, parent, molecules.random.normal(0, 0.002, 3))
        charge, polarizability = molecules.random.uniform([-1.7, 0.001], [-1, 0.002])
        return force.addParticle(drude, parent, *axes, charge, polarizability, 0.8, 1.3)

    for _ in range(3):
        polarize(molecules.add_water()[0], -1, -1, -1)
        polarize(molecules.add(23), -1, -1, -1)
        a = molecules.add(12)
        b, c = (molecules.add(14, a, np.array(offset)) for offset in ([0.14, 0, 0], [-0.05, 0.13, 0.02]))
        hydrogen = molecules.attach(1, b, [0.04, 0.02, 0.09])
        dipoles = [polarize(a, b, c, hydrogen), polarize(b, a, -1, c), polarize(c, -1, a, b)]
        force.addScreenedPair(dipoles[0], dipoles[1], 2.6)
        force.addScreenedPair(dipoles[2], dipoles[0], 1.9)
    molecules.system.addForce(force)
    molecules.system.addForce(openmm.CMMotionRemover())
    return molecules, force


def drude_langevin(wall=WALL):
    integrator = openmm.DrudeLangevinIntegrator(300, 20, 10, 50, 0.0005)
    integrator.setMaxDrudeDistance(wall)
    integrator.setRandomNumberSeed(7)
    integrator.setConstraintTolerance(1e-8)
    return integrator


def drude_entry(context):
    (entry,) = [e for e in integrator_entry(context)["bonded_forces"] if e["kind"] == "DrudeForce"]
    return entry


def checked_result(context):
    assert drude_entry(context)["engine"] == "clusterpair"
    result = evaluate(context, {1})
    assert_agree(result, reference_for(context, {1}), 1e-4)  # a float resolves a spring's length no better
    return result


def test_the_force_and_its_updates_agree_with_reference():
    molecules, force = polarizable()
    context = step_context(molecules, verlet())
    results = [checked_result(context)]
    for index in range(force.getNumParticles()):
        atoms = force.getParticleParameters(index)[:5]
        force.setParticleParameters(index, *atoms, -2 + index / 30, 0.0015, 1.2, 0.7)
    force.updateParametersInContext(context)
    results.append(checked_result(context))
    force.setScreenedPairParameters(3, *force.getScreenedPairParameters(3)[:2], 0.4)
    force.updateParametersInContext(context)
    results.append(checked_result(context))
    assert np.abs(np.diff([result.energy for result in results])).min() > 0.01


def test_periodic_pairs_take_the_nearest_image():
    molecules, force = polarizable()
    force.setUsesPeriodicBoundaryConditions(True)
    molecules.system.setDefaultPeriodicBoxVectors([2.5, 0, 0], [0.5, 2.5, 0], [0, -1, 2.5])
    ions = [force.getParticleParameters(index)[:2] for index in (1, 6)]
    for far, near in zip(*ions, strict=True):
        molecules.positions[far] = molecules.positions[near] + [0.55, 2.55, 0]
    without = checked_result(step_context(molecules, verlet()))
    force.addScreenedPair(1, 6, 2.6)
    assert np.abs(checked_result(step_context(molecules, verlet())).forces - without.forces).max() > 1


def test_a_particle_on_its_parent_has_finite_forces():
    molecules, force = polarizable()
    for index in range(0, force.getNumParticles(), 2):
        drude, parent = force.getParticleParameters(index)[:2]
        molecules.positions[drude] = molecules.positions[parent]
    checked_result(step_context(molecules, verlet()))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda force: force.addParticle(1, 2, -1, -1, -1, 1, 1, 1, 1), "number of Drude particles"),
        (lambda force: force.addScreenedPair(0, 1, 1), "number of screened pairs"),
        (lambda force: force.setParticleParameters(1, 5, 4, 0, -1, -1, 1, 1, 1, 1), "Drude particle 1"),
        (lambda force: force.setScreenedPairParameters(2, 0, 99, 1), "screened pair 2"),
    ],
)
def test_an_update_of_more_than_parameters_is_refused_and_changes_nothing(change, cause):
    molecules, force = polarizable()
    context = step_context(molecules, verlet())
    before = evaluate(context)
    force.setParticleParameters(0, *force.getParticleParameters(0)[:5], 3, 0.001, 1, 1)
    change(force)
    with pytest.raises(openmm.OpenMMException, match=cause):
        force.updateParametersInContext(context)
    assert np.array_equal(evaluate(context).forces, before.forces)


def readings(context):
    integrator = context.getIntegrator()
    kinetic = context.getState(energy=True).getKineticEnergy()
    return [
        plain(x)
        for x in (kinetic, integrator.computeSystemTemperature(), integrator.computeDrudeTemperature())
    ]


def longest_dipole(context, force):
    pairs = np.array([force.getParticleParameters(index)[:2] for index in range(force.getNumParticles())])
    positions = motion_of(context)[0]
    return np.linalg.norm(positions[pairs[:, 0]] - positions[pairs[:, 1]], axis=1).max()


@pytest.mark.parametrize(("precision", "tolerance"), [("mixed", 3e-6), on_gpu("double", 1e-6)])
def test_steps_temperatures_and_checkpoints_follow_stock(precision, tolerance):
    molecules, force = polarizable()
    ours, stock = both_steps(molecules, lambda: drude_langevin(0), precision)
    assert_in_step(ours, stock, 5, tolerance)
    assert longest_dipole(ours, force) > 1.2 * WALL
    for source, target in (ours, stock), (stock, ours):
        source.getIntegrator().step(3)
        target.loadCheckpoint(source.createCheckpoint())
        for context in ours, stock:
            context.getIntegrator().setMaxDrudeDistance(WALL)
            context.getIntegrator().setDrudeTemperature(
                plain(context.getIntegrator().getDrudeTemperature()) / 2
            )
        assert_in_step(ours, stock, 6, tolerance)
        assert readings(ours) == pytest.approx(readings(stock), rel=1e-4)
    assert longest_dipole(ours, force) < 1.1 * WALL


def test_the_self_consistent_integrator_stays_on_openmm_and_takes_our_force():
    molecules = polarizable()[0]
    ours, stock = (
        step_context(molecules, openmm.DrudeSCFIntegrator(0.001), enabled) for enabled in (True, False)
    )
    assert step_engines(ours) == {"openmm"} and drude_entry(ours)["engine"] == "clusterpair"
    assert_in_step(ours, stock, 5, 2e-5)


@pytest.mark.exhaustive
def test_several_devices_leave_the_integrator_to_openmm():
    molecules = polarizable()[0]
    shared = step_context(molecules, drude_langevin(), **same_device(2))
    assert "several devices" in integrator_entry(shared)["reason"]
    assert_in_step(shared, step_context(molecules, drude_langevin()), 5, 3e-6)


@pytest.mark.exhaustive
def test_halts_change_no_bit():
    system, positions = hot_gas()
    nonbonded, force = system.getForce(0), openmm.DrudeForce()
    for parent in range(0, len(positions), 6):
        drude = system.addParticle(0.4)
        positions.append(positions[parent])
        nonbonded.addParticle(-0.05, 0.2, 0)
        for neighbour in parent, parent + 1:
            nonbonded.addException(drude, neighbour, 0, 1, 0)
        force.addParticle(drude, parent, -1, -1, -1, -1, 0.002, 1, 1)
    system.addForce(force)
    waiting, ahead = (
        start((system, positions), drude_langevin(), CLUSTERPAIR_TIMERS=timers) for timers in "10"
    )
    assert np.array_equal(run(ahead, [600]), run(waiting, [600]))
    assert count(ahead, "halts") > count(waiting, "unwaited_evaluations") == 0


def test_the_plugin_loads_without_the_drude_libraries():
    script = """
import ctypes, pathlib, sys
for library in sys.argv[1:]:
    ctypes.CDLL(library)  # which binds every symbol at once
assert "libOpenMMDrude" not in pathlib.Path("/proc/self/maps").read_text()
"""
    folder = Path(openmm.version.openmm_library_path)
    libraries = [folder / "libOpenMM.so", folder / "plugins" / "libOpenMMOpenCL.so"]
    libraries.append(PACKAGE_DIR / "libOpenMMClusterPairOpenCL.so")
    subprocess.run([sys.executable, "-c", script, *libraries], check=True)


def test_the_drude_kernels_may_be_registered_after_the_plugin():
    script = """
import ctypes, clusterpair, openmm
from test_step_drude import *
clusterpair.enable()
ctypes.CDLL("libOpenMMDrudeOpenCL.so").registerDrudeOpenCLKernelFactories()
context = step_context(polarizable()[0], drude_langevin())
assert step_engines(context) == {drude_entry(context)["engine"]} == {"clusterpair"}
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)
