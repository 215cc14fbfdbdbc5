"""CustomIntegrators on the engine, with OpenMM's own kernels as the oracle."""

import numpy as np
import openmm
import pytest

from custom_step_support import (
    DRIFT,
    KICK,
    assert_same_variables,
    baoab,
    custom,
    leapfrog,
    multiple_steps,
    prepared,
    small_shapes,
)
from host_support import STEPS_TO_REORDER, approach_reordering, atom_order, moving_system
from step_support import (
    Molecules,
    assert_in_step,
    both_steps,
    integrator_entry,
    mixture,
    motion_of,
    step_context,
    step_engines,
    worst_constraint,
)
from support import create_context, engine_context, on_gpu, plain, positions_of, same_device


def plain_multiple_steps():
    return prepared(openmm.MTSIntegrator(0.003, [(1, 1), (0, 3)]))


@pytest.mark.parametrize(
    ("make_molecules", "make_integrator"),
    [
        (small_shapes, baoab),
        (small_shapes, multiple_steps),
        (mixture, leapfrog),
        on_gpu(small_shapes, plain_multiple_steps),
        on_gpu(mixture, baoab),
        on_gpu(mixture, multiple_steps),
    ],
)
def test_each_step_follows_stock(make_molecules, make_integrator):
    ours, stock = both_steps(make_molecules(), make_integrator)
    for steps in 1, 1, 12:
        assert_in_step(ours, stock, steps)
        assert_same_variables(ours, stock)


@pytest.mark.gpu
@pytest.mark.parametrize(("precision", "tolerance"), [("single", 3e-5), ("double", 1e-7)])
def test_other_precisions_follow_stock(precision, tolerance):
    ours, stock = both_steps(small_shapes(), baoab, precision)
    assert_in_step(ours, stock, 10, tolerance)
    assert_same_variables(ours, stock, 10 * tolerance)


def test_every_function_and_more_uniform_parts_than_a_launch_takes():
    """Against Reference, because OpenMM's OpenCL kernel does not compile all of these on every device."""
    of_one = (
        "sqrt exp log sin cos sec csc tan cot asin acos atan sinh cosh tanh erf erfc abs square cube recip"
    )
    formulas = [
        " + ".join(f"{k + 1}*{name}(y)" for k, name in enumerate(of_one.split())) + "; y = 0.3 + x/7",
        "min(x, v) + 2*max(x, v) + atan2(v, x) + floor(3*v) + 5*ceil(v) + step(v) + delta(step(v - c))",
        "select(step(v), m^c, -m^-3) + (x + 1)^2.7 + c^v/m + strength",
        " + ".join(f"sin({k}*c + 1)*(x - {k / 30})^2" for k in range(60)),
    ]
    names = [f"result{k}" for k in range(len(formulas))]
    molecules = small_shapes()
    integrators = [custom(*zip(names, formulas, strict=True), variables=names, c=0.375) for _ in range(2)]
    ours = step_context(molecules, integrators[0], precision="single")
    assert integrator_entry(ours)["engine"] == "clusterpair"
    stock = create_context(molecules.system, molecules.positions, "Reference", integrators[1])
    stock.setState(ours.getState(positions=True, velocities=True))
    for context in ours, stock:
        context.getIntegrator().step(1)
    for k in range(len(names)):
        found, expected = (
            np.array(context.getIntegrator().getPerDofVariable(k)) for context in (ours, stock)
        )
        assert np.ptp(expected) > 1 and found == pytest.approx(expected, rel=1e-5, abs=1e-5)


def test_loops_sums_and_changes_to_the_step_size_and_a_parameter():
    def make_integrator():
        return leapfrog(
            ("work", "work - energy1"),
            ("strength", "strength + 3"),
            ("work", "work + energy1"),
            ("count", "0"),
            ("beginWhileBlock", "count < 3"),
            ("count", "count + 1"),
            ("tally", "tally + count*x"),
            ("endBlock",),
            ("addComputeSum", "twice", "m*v^2"),
            ("tally", "tally + twice/1000 + energy1/strength"),
            ("work", "work + select(step(twice), atan2(count, 2) - count^0.3/twice, 9)"),
            ("addComputeSum", "count", "1"),
            ("count", "count + 0.5"),
            ("addComputeSum", "dt", "1.5e-6 + 1e-9*v^2"),
            variables=["tally"],
            work=0,
            count=0,
            twice=0,
        )

    molecules = small_shapes()
    ours, stock = both_steps(molecules, make_integrator)
    for context in ours, stock:
        context.getIntegrator().step(6)
    assert np.abs(motion_of(ours)[0] - motion_of(stock)[0]).max() < 1e-6
    assert_same_variables(ours, stock)
    assert ours.getParameter("strength") == 38
    assert ours.getIntegrator().getGlobalVariableByName("count") == 3 * (len(molecules.positions) - 25) + 0.5
    assert plain(ours.getTime()) == pytest.approx(plain(stock.getTime()), rel=1e-8)


@pytest.mark.exhaustive
def test_more_steps_than_a_launch_takes():
    nudges = 20 * [("v", "v + a*b*c*dt*f/m"), ("addConstrainVelocities",)]
    assert_in_step(*both_steps(small_shapes(), lambda: leapfrog(*nudges, a=0.5, b=0.2, c=-0.3)), 3)


def test_forces_between_a_move_and_its_constraint_are_those_of_stock():
    steps = [*DRIFT[:2], KICK, ("x", "x + dt*dt*f/m"), *DRIFT[2:]]
    assert_in_step(*both_steps(small_shapes(), lambda: custom(*steps, variables=["old"])), 5)


def test_changes_between_calls_take_effect():
    ours, stock = both_steps(small_shapes(), baoab)
    moved = motion_of(stock)[0] + 0.02
    for change in [
        lambda context: context.getIntegrator().setStepSize(0.001),
        lambda context: context.getIntegrator().setGlobalVariableByName("kT", 8),
        lambda context: context.getIntegrator().setPerDofVariableByName("scale", moved),
        lambda context: context.setParameter("strength", -80),
        lambda context: context.setPositions(moved),
        lambda context: context.setVelocities(moved),
        lambda context: context.getState(forces=True, groups={1}),
        lambda context: context.getState(energy=True),
    ]:
        for context in ours, stock:
            change(context)
        assert_in_step(ours, stock, 3)


def test_a_change_of_tolerance_takes_effect():
    context, misses = step_context(mixture(), leapfrog()), []
    for tolerance in 1e-2, 1e-9:
        context.getIntegrator().setConstraintTolerance(tolerance)
        context.getIntegrator().step(1)
        misses.append(worst_constraint(context))
    assert integrator_entry(context)["engine"] == "clusterpair"
    assert misses[1] < 1e-8 < 1e-6 < misses[0] < 1e-2


def test_integration_groups_and_a_kinetic_energy_with_forces():
    ours, stock = both_steps(small_shapes(), leapfrog)
    for context in ours, stock:  # OpenMM reads these on first use
        context.getIntegrator().setIntegrationForceGroups({0})
        context.getIntegrator().setKineticEnergyExpression("m*(v + dt*f/m/2)^2/2")
    for _ in range(2):
        assert_in_step(ours, stock, 3)
        assert_same_variables(ours, stock)


def test_virtual_sites_follow_their_atoms():
    molecules = Molecules()
    o, h1, h2 = molecules.add_water()
    site = molecules.add(0, o, np.zeros(3))
    molecules.system.setVirtualSite(site, openmm.OutOfPlaneSite(o, h1, h2, -0.3, -0.3, 6.4))
    assert_in_step(*both_steps(molecules, leapfrog), 10)


def test_member_of_a_compound_integrator_never_takes_the_forces_that_another_left():
    def compound():
        integrator = openmm.CompoundIntegrator()
        integrator.addIntegrator(custom(("addUpdateContextState",), KICK, *DRIFT, KICK, variables=["old"]))
        integrator.addIntegrator(prepared(openmm.LangevinMiddleIntegrator(300, 20, 0.002)))
        return integrator

    ours, stock = both_steps(small_shapes(), compound)
    for member in 0, 1, 0:
        stock.setParameter("strength", 20)  # without which OpenMM would take them
        for context in ours, stock:
            context.getIntegrator().setCurrentIntegrator(member)
        assert_in_step(ours, stock, 3)


def test_neither_a_look_at_the_state_nor_a_checkpoint_changes_a_bit():
    straight, watched, resumed = (step_context(small_shapes(), multiple_steps()) for _ in range(3))
    assert step_engines(straight) == {"clusterpair"}
    straight.getIntegrator().step(12)
    for _ in range(6):
        watched.getIntegrator().step(1)
        watched.getState(energy=True, groups={1})
    resumed.loadCheckpoint(watched.createCheckpoint())
    for context in watched, resumed:
        context.getIntegrator().step(6)
        assert np.array_equal(motion_of(context), motion_of(straight))


@pytest.mark.parametrize("engine", ["clusterpair", "openmm"])
def test_a_resumed_run_has_the_bits_of_the_one_that_kept_its_forces(engine):
    system, _, positions = moving_system()
    half_kick = ("v", "v + dt/2*f/m" + ("" if engine == "clusterpair" else " + 1e-9*dot(v, v)"))
    first, resumed = (
        engine_context(system, positions, integrator=custom(half_kick, ("x", "x + dt*v"), half_kick))
        for _ in range(2)
    )
    assert step_engines(first) == {engine}
    first.setVelocitiesToTemperature(600, 1)
    first.getIntegrator().step(30)
    resumed.loadCheckpoint(first.createCheckpoint())
    for context in first, resumed:
        context.getIntegrator().step(10)
    assert np.array_equal(motion_of(first), motion_of(resumed))


def test_checkpoints_pass_to_and_from_stock():
    ours, stock = both_steps(small_shapes(), baoab)
    for source, target in (ours, stock), (stock, ours):
        source.getIntegrator().step(7)
        target.loadCheckpoint(source.createCheckpoint())
        assert_same_variables(ours, stock)
        assert_in_step(ours, stock, 5)


def test_variables_stay_with_their_particles_when_openmm_reorders():
    system, _, positions = moving_system()
    integrator = custom(("v", "v + dt*f/m"), ("x", "x + dt*v"), ("path", "path + dt*v"), variables=["path"])
    context = engine_context(system, positions, integrator=integrator)
    context.setVelocitiesToTemperature(600, 1)
    integrator.setPerDofVariable(0, positions_of(context))
    order = atom_order(context)
    approach_reordering(context)
    integrator.step(STEPS_TO_REORDER + 5)
    assert integrator_entry(context)["engine"] == "clusterpair" and atom_order(context) != order
    assert np.abs(integrator.getPerDofVariable(0) - positions_of(context)).max() < 1e-4


def test_an_integrator_that_rejects_such_a_move_gets_a_warning():
    judge = [("beginIfBlock", "step(before + 1000 - energy) != 1"), ("x", "old"), ("v", "0"), ("endBlock",)]
    integrator = custom(("before", "energy"), KICK, *DRIFT, *judge, variables=["old"], before=0)
    context = step_context(small_shapes(), integrator)
    start, velocities = motion_of(context)
    context.setVelocities(300 * velocities)
    with pytest.warns(match="did not converge"):
        integrator.step(1)
        assert np.abs(motion_of(context)[0] - start).max() < 1e-12
    integrator.step(1)
    assert np.abs(motion_of(context)[0] - start).max() > 1e-5


@pytest.mark.parametrize(
    ("make_step", "reason"),
    [
        (lambda: ("v", "v + 0.1*uniform"), "'uniform' for each degree of freedom"),
        (lambda: ("v", "v + 0.01*cross(v, x)"), "calls cross()"),
        (lambda: ("addTabulatedFunction", "table", openmm.Discrete1DFunction([1, 2])), "tabulated function"),
        (lambda: ("addGlobalVariable", "m", 5), "hides the built-in 'm'"),
    ],
)
def test_what_the_engine_lacks_stays_on_openmm_with_the_reason(make_step, reason):
    entry = integrator_entry(step_context(small_shapes(), leapfrog(make_step())))
    assert entry["engine"] == "openmm" and reason in entry["reason"]


def with_derivative(*groups):
    molecules = small_shapes()
    for group in groups:
        bond = openmm.CustomBondForce("strength*r")
        bond.addGlobalParameter("strength", 20)
        bond.addEnergyParameterDerivative("strength")
        bond.addBond(0, 2 + 3 * group)
        bond.setForceGroup(group)
        molecules.system.addForce(bond)
    return molecules


@pytest.mark.parametrize("also", ["0", "1e-20*energy"])
def test_derivatives(also):
    molecules = with_derivative(0)
    steps = [("addUpdateContextState",), ("slope", f"deriv(energy, strength) + {also}")]
    steps.append(("v", "v*(1 - 0.1*deriv(energy0, strength))"))
    ours, stock = (step_context(molecules, leapfrog(*steps, slope=0), enabled) for enabled in (True, False))
    assert integrator_entry(ours)["engine"] == "clusterpair"
    assert_in_step(ours, stock, 3)
    positions = motion_of(ours)[0]
    slope = ours.getIntegrator().getGlobalVariableByName("slope")
    assert slope == pytest.approx(np.linalg.norm(positions[0] - positions[2]), rel=1e-5)


def random_statements(seed):
    """Results wait for the device, so each kind of reader and writer must meet one that is not there yet."""
    rng, names = np.random.default_rng(seed), ["a", "b", "c", "d", "e"]
    terms = [*names, *names, "strength/20", "deriv(energy, strength)", "deriv(energy1, strength)"]
    for _ in range(200):
        target, other, term = rng.choice(names), rng.choice(names), rng.choice(terms)
        kinds = [
            (target, f"sin({other} + {term})", None),
            (target, "0.3", None),
            (target, f"0.9*{term}", f"{other} > 0.5"),
            (target, "0.001*m", None),
            ("strength", f"20 + {other}", None),
            ("v", f"0.9*v + {term}", None),
            ("total", f"total + {other}", None),
        ]
        yield kinds[rng.choice(len(kinds), p=[0.55, 0.08, 0.04, 0.03, 0.04, 0.02, 0.24])]


def test_random_uses_of_derivatives():
    """Python is the oracle, since OpenMM's own kernel mixes up the derivatives of two sets of groups."""
    molecules, statements = with_derivative(0, 1), list(random_statements(1))
    steps = [("x", "1.01*x")]
    for target, text, condition in statements:
        step = ("addComputeSum", target, text) if text == "0.001*m" else (target, text)
        steps += [("beginIfBlock", condition), step, ("endBlock",)] if condition else [step]
    values = dict.fromkeys(["a", "b", "c", "d", "e", "total"], 0.1)
    integrator = custom(*steps, **values)
    context = step_context(molecules, integrator)
    assert integrator_entry(context)["engine"] == "clusterpair"
    positions, velocities = motion_of(context)
    lengths = np.linalg.norm(positions[[2, 5]] - positions[0], axis=1)
    masses = [plain(molecules.system.getParticleMass(atom)) for atom in range(len(positions))]
    values |= {"strength": 20, "v": velocities[0], "m": 3 * sum(masses), "sin": np.sin}
    values |= {"deriv": lambda slope, _: slope}
    for count in (3, 1, 2):
        integrator.step(count)
        for _ in range(count):
            lengths *= 1.01
            values |= {"energy": lengths.sum(), "energy1": lengths[1]}
            for target, text, condition in statements:
                if eval(condition or "True", values):
                    values[target] = eval(text, values)
        values["a"] = 0.7
        integrator.setGlobalVariableByName("a", 0.7)
    for name in ("a", "b", "c", "d", "e", "total"):
        assert integrator.getGlobalVariableByName(name) == pytest.approx(values[name], rel=1e-5, abs=1e-5)
    assert context.getParameter("strength") == pytest.approx(values["strength"], abs=1e-5)
    assert motion_of(context)[1][0] == pytest.approx(values["v"], abs=1e-4)


def test_a_long_loop_over_a_derivative():
    loop = [("beginWhileBlock", "i < 2500"), ("i", "i + 1"), ("sum", "sum + i*deriv(energy, strength)")]
    integrator = custom(*loop, ("endBlock",), i=0, sum=0)
    context = step_context(with_derivative(0), integrator)
    assert integrator_entry(context)["engine"] == "clusterpair"
    integrator.step(1)
    positions = motion_of(context)[0]
    length = np.linalg.norm(positions[0] - positions[2])
    assert integrator.getGlobalVariableByName("sum") == pytest.approx(length * 2500 * 2501 / 2, rel=1e-5)


def test_faulty_expression_gets_the_error_of_openmm():
    context = step_context(small_shapes(), leapfrog(("v", "v +* 2")))
    with pytest.raises(Exception, match="Parse error"):
        context.getIntegrator().step(1)


def test_the_switch_and_several_devices_leave_the_integrator_to_openmm(monkeypatch):
    shared = step_context(small_shapes(), leapfrog(), **same_device(2))
    assert "several devices" in integrator_entry(shared)["reason"]
    monkeypatch.setenv("CLUSTERPAIR_STEP", "0")
    assert "CLUSTERPAIR_STEP" in integrator_entry(step_context(small_shapes(), leapfrog()))["reason"]
