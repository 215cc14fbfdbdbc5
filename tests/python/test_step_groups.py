"""CustomIntegrators that read several force groups at one position."""

import numpy as np
import openmm
import pytest

import clusterpair
from custom_step_support import DRIFT, KICK, assert_same_variables, custom
from host_support import moving_system
from step_support import Molecules, assert_in_step, motion_of, step_context, step_engines
from support import create_context, engine_context, on_gpu, plain
from test_queued_steps import count, hot_gas, run, start

MOVE = ("x", "x + dt*v")


class Field:
    """A force that counts its evaluations."""

    def __init__(self, group):
        self.waves, self.count = 5 + group + np.arange(3), 0

    def __call__(self, state):
        self.count += 1
        phases = self.waves * plain(state.getPositions(asNumpy=True))
        return 10 * np.cos(phases).sum(), 10 * self.waves * np.sin(phases)


def in_fields(*groups):
    """Group 0 also has the springs."""
    molecules, fields = Molecules(), [Field(group) for group in groups]
    for mass in range(10, 20):
        molecules.add(mass)
    for group, field in zip(groups, fields, strict=True):
        force = openmm.PythonForce(field)
        force.setForceGroup(group)
        molecules.system.addForce(force)
    return molecules, fields


def when(condition, *steps):
    return [("beginIfBlock", condition), *steps, ("endBlock",)]


def gamd():
    """Two plain stages, and then one that scales the forces of each group by the energies."""
    boosted = [("v", "v + dt*f0*(1 + sin(all/99)/9)/m"), ("v", "v + dt*f2*(1 + sin(one/99)/9)/m")]
    stages = {"n = 1": [KICK], "abs(n - 3) < 2": [KICK], "n > 4": boosted}
    blocks = [
        step
        for stage, kicks in stages.items()
        for step in when(stage, ("addUpdateContextState",), *kicks, MOVE)
    ]
    return custom(("n", "n + 1"), ("all", "energy"), ("one", "energy2"), *blocks, n=0, all=0, one=0)


def dual_amd():
    return openmm.DualAMDIntegrator(0.002, 2, 500, 500, 100, 100)


def many_groups():
    kicks = [("v", f"v + dt*f{group}/m/9") for group in range(1, 6)]
    return custom(KICK, MOVE, *kicks, KICK, ("all", "energy"), all=0)


def in_a_loop():
    body = [("n", "n + 1"), ("one", "one + energy2/99"), ("v", "v + dt*f*(1 + sin(energy/99)/9)/m"), MOVE]
    return custom(("n", "0"), ("beginWhileBlock", "n < 3"), *body, ("endBlock",), n=0, one=0)


def now_and_then(*steps, seldom):
    return custom(*steps, ("n", "n + 1"), *when("n = 5", ("seen", seldom)), n=0, seen=0)


def seldom_one_group():
    return now_and_then(KICK, MOVE, seldom="energy2")


def one_group_in_a_block(condition="n > 3"):
    block = when(condition, ("v", "v + dt*f2/m"), ("seen", "energy2"))
    return custom(("all", "energy"), KICK, ("n", "n + 1"), *block, MOVE, n=0, seen=0, all=0)


def one_group_by_an_energy():
    return one_group_in_a_block("sin(all) > 0")


def seldom_the_total():
    return now_and_then(("v", "v + dt*f0/m"), ("v", "v + dt*f2/m"), MOVE, seldom="energy")


@pytest.mark.parametrize(
    ("make_integrator", "groups", "counts"),
    [
        (gamd, (0, 2), [8, 8]),
        (dual_amd, (0, 1, 2), [8, 8, 8]),
        (many_groups, range(7), 7 * [9]),
        (in_a_loop, (0, 2), [24, 24]),
        (seldom_one_group, (0, 2), [8, 8]),
        (one_group_in_a_block, (0, 2), [8, 8]),
        (one_group_by_an_energy, (0, 2), [8, 8]),
        (seldom_the_total, (0, 2), [8, 8]),
    ],
)
def test_each_force_is_evaluated_once_at_a_position(make_integrator, groups, counts):
    molecules, fields = in_fields(*groups)
    ours = step_context(molecules, make_integrator())
    assert step_engines(ours) == {"clusterpair"}
    stock = create_context(in_fields(*groups)[0].system, molecules.positions, "Reference", make_integrator())
    stock.setVelocities(motion_of(ours)[1])
    assert_in_step(ours, stock, 8)
    assert [field.count for field in fields] == counts
    assert_same_variables(ours, stock)


def test_a_global_that_is_set_between_steps_may_open_a_block():
    """The last step has planned the evaluations of the next one's start."""

    def make():
        return custom(*when("n = 1", ("v", "v + dt*f2/m")), KICK, MOVE, KICK, n=0)

    molecules = in_fields(0, 2)[0]
    ours = step_context(molecules, make())
    stock = create_context(molecules.system, molecules.positions, "Reference", make())
    stock.setVelocities(motion_of(ours)[1])
    for n in 0, 1, 0:
        for context in ours, stock:
            context.getIntegrator().setGlobalVariable(0, n)
        assert_in_step(ours, stock, 2)
    assert step_engines(ours) == {"clusterpair"}


@pytest.mark.parametrize("seldom", ["energy", "energy1"])
def test_a_seldom_energy_makes_no_other_step_wait_and_looks_change_no_bit(seldom):
    def make():
        counted = [("n", "n + 1"), *when("n = 10", ("n", "0"), ("seen", seldom))]
        return custom(KICK, *DRIFT, *counted, variables=["old"], n=0, seen=0)

    straight, divided, loaded = (start(hot_gas(), make()) for _ in range(3))
    run(straight, [31])
    assert count(straight, "evaluations") == 31
    assert count(straight, "unwaited_evaluations") >= 25
    assert np.array_equal(run(divided, [10, 9, 1, 11], look=True), motion_of(straight))
    run(straight, [9])
    loaded.loadCheckpoint(straight.createCheckpoint())
    assert np.array_equal(run(loaded, [5]), run(straight, [5]))


def test_a_total_has_only_the_groups_of_the_integrator():
    molecules = in_fields(0, 1, 2)[0]
    for groups in {0, 2}, {0, 1}:
        integrators = [dual_amd(), dual_amd()]
        for integrator in integrators:
            integrator.setIntegrationForceGroups(groups)
        ours = step_context(molecules, integrators[0])
        assert step_engines(ours) == {"clusterpair"}
        stock = create_context(molecules.system, molecules.positions, "Reference", integrators[1])
        stock.setVelocities(motion_of(ours)[1])
        assert_in_step(ours, stock, 8)


@pytest.mark.parametrize("make_integrator", [gamd, on_gpu(many_groups)])
def test_pairs_are_evaluated_once_with_the_same_bits_however_the_steps_are_divided(make_integrator):
    system, _, positions = moving_system()
    bond = openmm.HarmonicBondForce()
    bond.addBond(0, 9, 0.5, 100)
    bond.setForceGroup(2)
    system.addForce(bond)
    straight, divided = (engine_context(system, positions, integrator=make_integrator()) for _ in range(2))
    assert step_engines(straight) == {"clusterpair"}
    straight.getIntegrator().step(8)
    assert clusterpair.describe(straight)[0]["evaluations"] == 8 + (make_integrator is many_groups)
    for steps in 1, 3, 4:
        divided.getIntegrator().step(steps)
        divided.getState(forces=True, groups={2})
    assert np.array_equal(motion_of(divided), motion_of(straight))


def test_halts_change_no_bit_of_a_total_that_is_added_up():
    def make():
        return custom(("v", "v - dt*f1/m/9"), KICK, *DRIFT, variables=["old"])

    waiting, ahead = (start(hot_gas(), make(), CLUSTERPAIR_TIMERS=timers) for timers in "10")
    assert np.array_equal(run(ahead, [160]), run(waiting, [160]))
    assert count(ahead, "halts") > count(waiting, "unwaited_evaluations") == 0
    assert count(ahead, "evaluations") == 160
