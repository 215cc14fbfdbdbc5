"""A barostat's moves are queued ahead like the steps around them, and queued again after a halt."""

import numpy as np
import openmm
import pytest

from custom_step_support import DRIFT, KICK, assert_same_variables, baoab, custom
from host_support import stock_context
from step_support import langevin, motion_of, verlet
from support import assert_agree, box_of, evaluate, positions_of, reference_for
from test_queued_steps import count, hot_gas, seeded, start

STEPS = 120
PRESSURE = 2000  # bar
MEMBRANE = openmm.MonteCarloMembraneBarostat


def isotropic(interval):
    return openmm.MonteCarloBarostat(PRESSURE, 600, interval)


# With a move in every step, each halt comes in one of a move's two evaluations.
BAROSTATS = {
    "isotropic": lambda: [isotropic(1)],
    "anisotropic": lambda: [
        openmm.MonteCarloAnisotropicBarostat([PRESSURE, 0, PRESSURE], 600, True, True, True, 2)
    ],
    "membrane": lambda: [MEMBRANE(PRESSURE, 200, 600, MEMBRANE.XYIsotropic, MEMBRANE.ZFree, 3)],
    "flexible": lambda: [openmm.MonteCarloFlexibleBarostat(PRESSURE, 600, 7)],
    "two": lambda: [isotropic(2), isotropic(3)],
}


def pressed_gas(name):
    system, positions = hot_gas()
    if name == "flexible":
        system.setDefaultPeriodicBoxVectors([2.4, 0, 0], [0.48, 2.4, 0], [0, -0.48, 2.4])
    system.getForce(0).setUseDispersionCorrection(True)  # an energy that only the CPU has
    for barostat in BAROSTATS[name]():
        system.addForce(seeded(barostat))
    return system, np.array(positions) - 1  # so that OpenMM wraps some


def finish(context, calls):
    """The checkpoint also holds the box, the wrapping, and the stream of the barostats' random numbers."""
    for steps in calls:
        context.getIntegrator().step(steps)
    return context.createCheckpoint()


@pytest.mark.parametrize("name", BAROSTATS)
def test_neither_halts_nor_the_division_of_the_steps_change_a_bit(name):
    """The Contexts run in turn, because barostats share one stream. With timers, every evaluation waits."""
    waiting = start(pressed_gas(name), langevin(), CLUSTERPAIR_TIMERS="1")
    first_box, expected = box_of(waiting), finish(waiting, [STEPS])
    assert count(waiting, "unwaited_evaluations") == 0
    assert np.abs(box_of(waiting) - first_box).max() > 0.01
    assert np.isfinite(motion_of(waiting)).all()
    for calls in [1] * STEPS, [7, 1, STEPS - 8], [STEPS]:
        ahead = start(pressed_gas(name), langevin())
        assert finish(ahead, calls) == expected
    assert count(ahead, "unwaited_evaluations") > 0.7 * count(ahead, "evaluations")
    assert count(ahead, "halts") > 0
    assert_agree(evaluate(ahead), reference_for(ahead))


@pytest.mark.parametrize("order", ["before update after", "update after"])
def test_a_step_that_reads_the_forces_around_a_rejected_move_finds_the_same_bits(order):
    integrator = openmm.CustomIntegrator(0.001)
    for word in order.split():
        if word == "update":
            integrator.addUpdateContextState()
        else:
            integrator.addPerDofVariable(word, 0)
            integrator.addComputePerDof(word, "f")
    context, moves, outcomes = start(pressed_gas("isotropic"), integrator), 40, set()
    for _ in range(moves):
        box = box_of(context)
        integrator.step(1)
        is_rejected = np.array_equal(box, box_of(context))
        outcomes.add(is_rejected)
        if order == "before update after":
            assert np.array_equal(*map(integrator.getPerDofVariable, (0, 1))) == is_rejected
    assert outcomes == {False, True}
    assert round(count(context, "evaluations") / moves) == (3 if order == "before update after" else 2)


def with_sites_and_periodic_bonds():
    """Each bond reaches to the next image of its second atom."""
    system, positions = hot_gas()
    pairs, images = system.getForce(0), openmm.HarmonicBondForce()
    images.setUsesPeriodicBoundaryConditions(True)
    for k in range(0, 50, 2):
        site = system.addParticle(0)
        system.setVirtualSite(site, openmm.TwoParticleAverageSite(k, k + 1, 0.7, 0.3))
        pairs.addParticle(0.2 * (-1) ** (k // 2), 0.2, 0.1)
        for parent in k, k + 1:
            pairs.addException(site, parent, 0, 1, 0)
        positions.append(0.7 * positions[k] + 0.3 * positions[k + 1])
        images.addBond(k, k + 200, 0.4, 200)
    system.addForce(images)
    system.addForce(seeded(isotropic(2)))
    return system, positions


def kicks_first():
    return custom(("addUpdateContextState",), KICK, *DRIFT, variables=["old"])


@pytest.mark.parametrize(
    ("sample", "make"),
    [
        (lambda: pressed_gas("isotropic"), verlet),
        (with_sites_and_periodic_bonds, verlet),
        (with_sites_and_periodic_bonds, kicks_first),
    ],
)
def test_one_call_gives_openmms_box_and_positions(sample, make):
    ends = []
    for create in start, lambda sample, integrator: stock_context(*sample, "mixed", integrator):
        context = create(sample(), make())
        context.setVelocitiesToTemperature(600, 1)
        context.getIntegrator().step(40)
        ends.append((box_of(context), positions_of(context)))
        assert create is not start or count(context, "unwaited_evaluations") > 40
    assert np.abs(ends[0][0] - ends[1][0]).max() < 1e-12
    assert np.abs(ends[0][1] - ends[1][1]).max() < 1e-4


def test_moves_pass_openmms_reordering_with_the_same_bits():
    ends = []
    for calls in [1] * 260, [260]:
        context = start(pressed_gas("isotropic"), langevin())
        context.setStepCount(4745)
        ends.append(finish(context, calls))
    assert ends[0] == ends[1]


def test_a_box_that_gets_too_small_fails_at_the_same_step():
    ends = []
    for variables in {"CLUSTERPAIR_TIMERS": "1"}, {}:
        system, positions = pressed_gas("isotropic")
        system.getForce(0).setCutoffDistance(1.15)
        context = start((system, positions), langevin(), **variables)
        context.setParameter(openmm.MonteCarloBarostat.Pressure(), 100 * PRESSURE)
        with pytest.raises(openmm.OpenMMException, match="less than twice the nonbonded cutoff"):
            context.getIntegrator().step(1000)
        ends.append((context.getStepCount(), box_of(context).tobytes(), positions_of(context).tobytes()))
    assert ends[0] == ends[1] and ends[0][0] > 5


@pytest.mark.filterwarnings("ignore:ClusterPair. Particle coordinate is NaN")  # of a move's energy
def test_a_blow_up_among_queued_moves_is_reported_and_can_be_mended():
    context = start(pressed_gas("isotropic"), langevin())
    sound = finish(context, [10])
    context.setVelocities(np.full((250, 3), np.nan))
    with pytest.raises(openmm.OpenMMException, match="Particle coordinate is NaN"):
        context.getIntegrator().step(50)
    context.loadCheckpoint(sound)
    finish(context, [10])
    assert_agree(evaluate(context), reference_for(context))


def counting_baoab(condition="turn > -1"):
    """Each global and condition draws from the barostat's stream, whether or not it reads the numbers."""
    integrator = baoab()
    integrator.addGlobalVariable("turn", 0)
    integrator.beginIfBlock(condition)
    integrator.addComputeGlobal("turn", "turn + 1")
    integrator.endBlock()
    return integrator


def drifts_first():
    """The forces that a move leaves are of no use to it."""
    return custom(("addUpdateContextState",), *DRIFT, KICK, ("v", "v + gaussian/99"), variables=["old"])


@pytest.mark.parametrize("make", [counting_baoab, lambda: counting_baoab("uniform < 0.5"), drifts_first])
def test_moves_under_a_program_follow_openmm_whatever_the_halts_and_calls(make):
    sample = pressed_gas("two")
    stock = stock_context(*sample, "mixed", make())
    stock.setVelocitiesToTemperature(600, 1)
    stock.getIntegrator().step(30)
    waiting = start(sample, make(), CLUSTERPAIR_TIMERS="1")
    waiting.getIntegrator().step(30)
    assert np.abs(box_of(waiting) - box_of(stock)).max() < 1e-12
    assert np.abs(positions_of(waiting) - positions_of(stock)).max() < 1e-4
    assert_same_variables(waiting, stock)
    waiting = start(sample, make(), CLUSTERPAIR_TIMERS="1")
    expected = finish(waiting, [STEPS])
    for calls in [1] * STEPS, [STEPS]:
        ahead = start(sample, make())
        assert finish(ahead, calls) == expected
    assert count(ahead, "unwaited_evaluations") > 0.7 * count(ahead, "evaluations")
    assert count(ahead, "halts") > 0


def test_a_move_leaves_its_forces_to_a_program():
    system, positions = hot_gas()
    system.addForce(seeded(isotropic(4)))
    context = start((system, positions), baoab())
    finish(context, [40])
    assert count(context, "evaluations") == 1 + 40 + 2 * 10
