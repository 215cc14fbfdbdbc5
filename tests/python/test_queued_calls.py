"""Steps are queued under a CompoundIntegrator too, and when C++ calls an integrator's own `step`."""

import ctypes

import numpy as np
import openmm
import pytest

import clusterpair
from custom_step_support import baoab
from step_support import langevin, motion_of, verlet
from support import plain
from test_queued_barostats import isotropic
from test_queued_steps import count, hot_gas, seeded, start

LIBRARY = ctypes.CDLL("libOpenMM.so")  # which is loaded already


def bound_step(integrator, steps):
    """What C++ makes of `integrator.step(steps)` if the integrator is a local variable."""
    name = type(integrator).__name__
    getattr(LIBRARY, f"_ZN6OpenMM{len(name)}{name}4stepEi")(ctypes.c_void_p(int(integrator.this)), steps)


def virtual_step(integrator, steps):
    integrator.step(steps)


def compound():
    integrator = openmm.CompoundIntegrator()
    for member in langevin(), baoab(), verlet():
        integrator.addIntegrator(member)
    return integrator


def restrained_gas():
    """One particle is so light that it outruns the list in every step, so each call ends with a halt."""
    system, positions = hot_gas()
    system.addParticle(1e-6)
    system.getForce(0).addParticle(0, 0.2, 0)
    positions.append(np.full(3, 0.24))
    system.getForce(0).addGlobalParameter("lambda", 0)
    for i in range(20):
        system.getForce(0).addParticleParameterOffset("lambda", i, 0.05, 0, 0)
    distance, bias = openmm.CustomBondForce("r"), openmm.CustomCVForce("stiffness*(d - 1)^2")
    distance.addBond(0, 100)
    bias.addCollectiveVariable("d", distance)
    bias.addGlobalParameter("stiffness", 10)
    system.addForce(bias)
    system.addForce(seeded(isotropic(5)))
    return system, positions


def accesses(context, random):
    """All that a program may do between two calls. Each returns what it has read."""
    pairs, bonds, _, bias, barostat = context.getSystem().getForces()

    def update(force, change):
        change()
        force.updateParametersInContext(context)

    def change_integrator():
        integrator = context.getIntegrator()
        if isinstance(integrator, openmm.CompoundIntegrator):
            integrator.setCurrentIntegrator((integrator.getCurrentIntegrator() + 1) % 3)
        integrator.setStepSize(random.uniform(0.001, 0.002))

    return [
        lambda: context.setParameter("lambda", random.random()),
        lambda: context.setParameter("stiffness", 20 * random.random()),
        lambda: context.setVelocitiesToTemperature(600, 2),
        lambda: context.applyConstraints(1e-6),
        lambda: update(pairs, lambda: pairs.setParticleParameters(40, random.random() / 5, 0.2, 0.03)),
        lambda: update(bonds, lambda: bonds.setBondParameters(0, 0, 1, 0.1, 20000 + random.random())),
        change_integrator,
        change_integrator,
        lambda: context.setPeriodicBoxVectors(*np.diag([2.4, 2.4, 2.4])),
        lambda: motion_of(context),
        lambda: plain(context.getState(forces=True).getForces(asNumpy=True)),
        lambda: plain(context.getState(energy=True).getKineticEnergy()),
        lambda: bias.getCollectiveVariableValues(context),
        lambda: plain(barostat.computeCurrentPressure(context)),
        lambda: plain(clusterpair.virial(context)),
        lambda: np.frombuffer(context.createCheckpoint(), np.uint8),
    ]


def play(make, step, **variables):
    sample, random = restrained_gas(), np.random.default_rng(0)
    context = start(sample, make(), **variables)
    seen = []
    for access in accesses(context, random):
        step(context.getIntegrator(), int(random.integers(4, 9)))
        if (value := access()) is not None:
            seen.append(np.ravel(value))
    return np.concatenate([*seen, motion_of(context).ravel()]), context


@pytest.mark.parametrize(
    ("make", "step"),
    [(langevin, bound_step), (baoab, bound_step), (compound, bound_step), (compound, virtual_step)],
)
def test_any_access_finds_all_the_steps_made(make, step):
    expected, waiting = play(make, virtual_step, CLUSTERPAIR_TIMERS="1")
    found, ahead = play(make, step)
    assert np.isfinite(expected).all()
    assert np.array_equal(found, expected)
    # Each call sees a halt at least once.
    assert count(ahead, "halts") >= 16 and count(waiting, "unwaited_evaluations") == 0


@pytest.mark.parametrize(
    ("make", "step"), [(langevin, bound_step), (baoab, bound_step), (compound, virtual_step)]
)
def test_hardly_a_step_waits(make, step):
    context = start(hot_gas(), make())
    for _ in range(10):
        step(context.getIntegrator(), 8)
    assert count(context, "unwaited_evaluations") > 70


def test_a_new_parameter_does_not_reach_a_step_that_has_halted():
    """The step before it halts, and the CPU has not yet asked for its verdict."""
    ends = []
    for step in virtual_step, bound_step:
        system, positions = restrained_gas()
        system.removeForce(4)  # the barostat
        context = start((system, positions), langevin())
        for _ in range(5):  # until the CPU is no longer wary
            context.getIntegrator().step(1)
        step(context.getIntegrator(), 1)
        context.setParameter("lambda", 1)
        step(context.getIntegrator(), 2)
        ends.append(motion_of(context))
    assert np.array_equal(*ends) and count(context, "halts") > 0


def test_contexts_that_take_turns_draw_their_barostats_numbers_in_order():
    ends = []
    for step in virtual_step, bound_step:
        contexts = [start(restrained_gas(), langevin()) for _ in range(2)]
        for context in 10 * contexts:
            step(context.getIntegrator(), 5)
        ends.append([context.createCheckpoint() for context in contexts])
    assert ends[0] == ends[1]


def test_a_member_of_openmms_makes_each_step_wait(monkeypatch):
    monkeypatch.setenv("OPENMM_CLUSTERPAIR", "1")
    integrator = compound()
    integrator.addIntegrator(openmm.VariableVerletIntegrator(1e-4))
    system, positions = hot_gas()
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"))
    context.setPositions(positions)
    integrator.step(10)
    assert (count(context, "evaluations"), count(context, "unwaited_evaluations")) == (10, 0)
