"""step(n) queues its steps ahead of the device, which halts at a stale list."""

import itertools
import signal

import numpy as np
import openmm
import pytest
from openmm import app

import clusterpair
from custom_step_support import baoab
from step_support import langevin, motion_of, step_engines, verlet
from support import create_context

STEPS = 160
NonbondedForce = openmm.NonbondedForce


def hot_gas(method=NonbondedForce.CutoffPeriodic):
    """Pairs of light atoms, which outrun a list in about twenty steps."""
    system, force, bonds = openmm.System(), NonbondedForce(), openmm.HarmonicBondForce()
    system.setDefaultPeriodicBoxVectors(*np.diag([2.4, 2.4, 2.4]))
    force.setNonbondedMethod(method)
    force.setCutoffDistance(0.5)
    bonds.setForceGroup(1)
    positions = []
    for k, cell in enumerate(itertools.product(range(5), repeat=3)):
        for end in range(2):
            force.addParticle(0.1, 0.2, 0.03)  # energies of one sign
            system.addParticle(2)
            positions.append(0.48 * np.array(cell) + [0.1 * end, 0, 0])
        force.addException(2 * k, 2 * k + 1, 0, 1, 0)
        if k % 2:
            system.addConstraint(2 * k, 2 * k + 1, 0.1)
        else:
            bonds.addBond(2 * k, 2 * k + 1, 0.1, 20000)
    for each in force, bonds, openmm.CMMotionRemover():
        system.addForce(each)
    return system, positions


def seeded(integrator):
    integrator.setRandomNumberSeed(3)
    return integrator


def start(sample, integrator, **variables):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"OPENMM_CLUSTERPAIR": "1", **variables}.items():
            patch.setenv(name, value)
        context = create_context(*sample, "OpenCL", integrator, Precision="mixed")
    assert step_engines(context) == {"clusterpair"}
    context.setVelocitiesToTemperature(600, 1)
    return context


def count(context, key):
    return max(entry[key] for entry in clusterpair.describe(context))


def run(context, calls, look=False):
    for steps in calls:
        context.getIntegrator().step(steps)
        if look:
            context.getState(energy=True, forces=True, positions=True)
    return motion_of(context)


CASES = {
    "langevin": langevin,
    "verlet": verlet,
    "baoab": baoab,
    "mts": lambda: seeded(openmm.MTSLangevinIntegrator(600, 1, 0.003, [(0, 1), (1, 3)])),
}


@pytest.mark.parametrize("case", CASES)
def test_halts_change_no_bit(case):
    """With timers, every evaluation waits for its verdict."""
    make = CASES[case]
    waiting, ahead = start(hot_gas(), make(), CLUSTERPAIR_TIMERS="1"), start(hot_gas(), make())
    assert np.array_equal(run(ahead, [STEPS]), run(waiting, [STEPS]))
    assert count(waiting, "unwaited_evaluations") == count(waiting, "halts") == 0
    assert count(ahead, "unwaited_evaluations") > 0.7 * STEPS
    assert count(ahead, "halts") > 0
    for key in "searches", "evaluations":
        assert count(ahead, key) == count(waiting, key)
    assert (ahead.getTime(), ahead.getStepCount()) == (waiting.getTime(), STEPS)


@pytest.mark.parametrize("case", ["langevin", "baoab"])
def test_the_division_of_the_steps_changes_no_bit(case):
    make = CASES[case]
    expected = run(start(hot_gas(), make()), [STEPS])
    ends = np.sort(np.random.default_rng(0).choice(STEPS, 20, replace=False))
    uneven = np.diff([0, *ends, STEPS]).tolist()
    for calls, look in ([1] * STEPS, False), ([1] * STEPS, True), (uneven, True):
        assert np.array_equal(run(start(hot_gas(), make()), calls, look), expected)


def test_a_checkpoint_continues_with_the_same_bits():
    first, second = start(hot_gas(), langevin()), start(hot_gas(), langevin())
    run(first, [STEPS + 1])
    second.loadCheckpoint(first.createCheckpoint())
    assert np.array_equal(run(first, [STEPS]), run(second, [3, STEPS - 3]))
    assert count(second, "halts") > 0


@pytest.mark.parametrize("recovery", ["state", "checkpoint"])
def test_a_failed_step_leaves_nothing_for_the_next_move(recovery):
    """It fails after it has asked its move for collisions and for the removal of the drift."""
    system, positions = hot_gas()
    system.getForce(2).setFrequency(10)
    system.addForce(seeded(openmm.AndersenThermostat(600, 100)))
    wall = openmm.CustomExternalForce("step(x - edge)")
    wall.addGlobalParameter("edge", 0)
    wall.addParticle(0)
    system.addForce(wall)
    failing, sound = (start((system, positions), verlet()) for _ in range(2))
    run(sound, [3])
    state = sound.getState(positions=True, velocities=True, parameters=True)
    checkpoint = sound.createCheckpoint()
    run(failing, [3])
    failing.setStepCount(10)
    failing.setParameter("edge", np.nan)
    with pytest.raises(openmm.OpenMMException, match="NaN"):
        failing.getIntegrator().step(5)
    if recovery == "state":
        failing.setState(state)
    else:
        failing.loadCheckpoint(checkpoint)
    assert np.abs(run(failing, [2]) - run(sound, [2])).max() < 1e-5


def test_a_program_that_sets_a_parameter_keeps_its_bits():
    def make():
        integrator = baoab()
        integrator.addGlobalVariable("turn", 0)
        integrator.addComputeGlobal("turn", "turn + 1")
        integrator.beginIfBlock("turn = 7")
        integrator.addComputeGlobal("turn", "0")
        integrator.addComputeGlobal("lambda", "1 - lambda")
        integrator.endBlock()
        return integrator

    system, positions = hot_gas()
    system.getForce(0).addGlobalParameter("lambda", 0)
    for i in range(20):
        system.getForce(0).addParticleParameterOffset("lambda", i, 0.05, 0, 0)
    waiting, ahead = (
        start((system, positions), make(), CLUSTERPAIR_TIMERS="1"),
        start((system, positions), make()),
    )
    assert np.array_equal(run(ahead, [STEPS]), run(waiting, [STEPS]))
    assert count(ahead, "halts") > 0


def test_steps_pass_openmms_reordering_with_the_same_bits():
    contexts = start(hot_gas(), langevin(), CLUSTERPAIR_TIMERS="1"), start(hot_gas(), langevin())
    for context in contexts:
        context.setStepCount(4750)
    assert np.array_equal(run(contexts[0], [300]), run(contexts[1], [300]))


def test_without_a_cutoff_nothing_halts():
    context = start(hot_gas(NonbondedForce.NoCutoff), verlet())
    run(context, [1])
    before = count(context, "unwaited_evaluations")
    run(context, [STEPS, 1, 1])
    assert count(context, "unwaited_evaluations") == before + STEPS + 2
    assert (count(context, "halts"), count(context, "searches")) == (0, 1)
    waiting = start(hot_gas(NonbondedForce.NoCutoff), verlet(), CLUSTERPAIR_TIMERS="1")
    assert np.array_equal(motion_of(context), run(waiting, [STEPS + 3]))


def test_a_force_of_openmms_makes_each_step_wait():
    system, positions = hot_gas()
    system.addForce(openmm.CustomVolumeForce("v"))
    context = start((system, positions), verlet())
    run(context, [40])
    assert count(context, "unwaited_evaluations") == 0 < count(context, "searches") - 1


def test_the_integrator_stays_what_it_was(monkeypatch):
    monkeypatch.setenv("OPENMM_CLUSTERPAIR", "1")
    integrator = langevin()
    stored = openmm.XmlSerializer.serialize(integrator)
    context = start(hot_gas(), integrator)
    run(context, [20])
    assert openmm.XmlSerializer.serialize(integrator) == stored
    context.reinitialize(preserveState=True)
    run(context, [20])
    assert count(context, "unwaited_evaluations") > 0
    del context
    with pytest.raises(openmm.OpenMMException, match="not bound"):
        integrator.step(1)


def test_an_interrupt_ends_a_long_run_and_loses_nothing(monkeypatch):
    monkeypatch.setenv("OPENMM_CLUSTERPAIR", "1")
    system, positions = hot_gas()
    platform = openmm.Platform.getPlatformByName("OpenCL")
    simulation = app.Simulation(app.Topology(), system, langevin(), platform, {"Precision": "mixed"})
    simulation.context.setPositions(positions)
    simulation.context.setVelocitiesToTemperature(600, 1)
    simulation.step(20)
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            simulation.step(10**9)
    finally:
        signal.signal(signal.SIGALRM, earlier)
    expected = run(start(hot_gas(), langevin()), [simulation.currentStep])
    assert np.array_equal(motion_of(simulation.context), expected)
    assert count(simulation.context, "unwaited_evaluations") > 0
