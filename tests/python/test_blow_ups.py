"""A blow-up surfaces where callers look for it, and leaves nothing behind."""

import contextlib
import warnings

import numpy as np
import openmm
import pytest

import clusterpair
from blow_up_support import CLOCK_SPEED, PAIR_GROUP, VICTIM, blow_up, defuse, explosive_waters
from custom_step_support import DRIFT, KICK, custom, leapfrog
from samples import chains_and_ions
from step_support import Molecules, langevin, motion_of, step_context, step_engines, verlet, worst_constraint
from support import assert_agree, engine_context, evaluate, plain

OPENMM_WORDS = "^Particle coordinate is NaN"
BROKEN_WATER = OPENMM_WORDS + f": the constraints did not converge at particle {VICTIM - 1},"
LAG = 128  # the most steps before the engine looks, if no pair force does
ON_ENGINE = [langevin, verlet, leapfrog]


def calm_context(make_integrator=langevin, has_pairs=True):
    context = step_context(explosive_waters(has_pairs), make_integrator())
    assert step_engines(context) == {"clusterpair"}
    return context


def blow_up_in_last_step(context):
    context.getIntegrator().step(3)
    blow_up(context)
    context.getIntegrator().step(1)
    defuse(context)


@contextlib.contextmanager
def no_warning():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    assert not [str(warning.message) for warning in caught]


@pytest.mark.parametrize("make_integrator", ON_ENGINE)
def test_the_next_step_raises_in_openmms_words(make_integrator):
    context = calm_context(make_integrator)
    blow_up_in_last_step(context)
    for _ in range(2):
        with pytest.raises(openmm.OpenMMException, match=BROKEN_WATER):
            context.getIntegrator().step(1)


@pytest.mark.parametrize("make_integrator", ON_ENGINE)
@pytest.mark.parametrize("has_pairs", [True, False])
def test_every_read_returns_and_the_energy_is_nan_with_one_warning(make_integrator, has_pairs):
    context = calm_context(make_integrator, has_pairs)
    blow_up_in_last_step(context)
    with pytest.warns(RuntimeWarning, match=BROKEN_WATER[1:]) as caught:
        for _ in range(2):
            state = context.getState(
                energy=True, forces=True, positions=True, velocities=True, parameterDerivatives=True
            )
            assert np.isnan(plain(state.getPotentialEnergy())) and np.isnan(plain(state.getKineticEnergy()))
            assert np.isnan(plain(state.getPositions(asNumpy=True))[VICTIM]).all()
            assert not has_pairs or np.isnan(plain(state.getForces(asNumpy=True))).all()
    assert len(caught) == 1


def test_a_read_returns_even_if_warnings_are_errors(capfd):
    context = calm_context()
    blow_up_in_last_step(context)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert np.isnan(plain(context.getState(energy=True).getPotentialEnergy()))
    assert "Particle coordinate is NaN" in capfd.readouterr().err


@pytest.mark.parametrize("make_integrator", ON_ENGINE)
def test_a_failed_state_is_no_checkpoint(make_integrator):
    context = calm_context(make_integrator)
    blow_up_in_last_step(context)
    for _ in range(2):
        with pytest.raises(openmm.OpenMMException, match=BROKEN_WATER + ".*No checkpoint"):
            context.createCheckpoint()


@pytest.mark.parametrize(("setter", "part"), [("setPositions", "position"), ("setVelocities", "velocity")])
def test_nan_that_no_step_has_seen_is_no_checkpoint(setter, part):
    context = calm_context()
    values = motion_of(context)[int(part == "velocity")]
    values[7, 2] = np.nan
    getattr(context, setter)(values)
    with pytest.raises(openmm.OpenMMException, match=f"{OPENMM_WORDS}: the {part} of particle 7 "):
        context.createCheckpoint()


@pytest.mark.parametrize("make_integrator", ON_ENGINE)
@pytest.mark.parametrize("has_pairs", [True, False])
def test_nan_is_noticed_when_no_pair_force_is_integrated(make_integrator, has_pairs):
    integrator = make_integrator()
    integrator.setIntegrationForceGroups(~(1 << PAIR_GROUP))
    context = calm_context(lambda: integrator, has_pairs)
    velocities = motion_of(context)[1]
    velocities[-1, 1] = np.nan  # of the one particle without a constraint
    context.setVelocities(velocities)
    with pytest.raises(openmm.OpenMMException, match=f"{OPENMM_WORDS}: the position of particle 36 "):
        integrator.step(LAG)


@pytest.mark.parametrize("make_integrator", ON_ENGINE)
@pytest.mark.parametrize("has_raised", [True, False])
@pytest.mark.parametrize("remedy", ["positions", "state", "checkpoint"])
def test_a_new_state_forgets_the_failure(make_integrator, has_raised, remedy):
    context = calm_context(make_integrator)
    state, checkpoint = context.getState(positions=True, velocities=True), context.createCheckpoint()
    blow_up_in_last_step(context)
    if has_raised:
        with pytest.raises(openmm.OpenMMException, match=OPENMM_WORDS):
            context.getIntegrator().step(1)
    with no_warning():
        if remedy == "checkpoint":
            context.loadCheckpoint(checkpoint)
        else:
            if remedy == "state":
                context.setVelocities(state.getVelocities())
            context.setPositions(state.getPositions())
        expected = plain(state.getVelocities(asNumpy=True)) * (remedy != "positions")
        assert np.array_equal(motion_of(context)[1], expected)
        context.getIntegrator().step(LAG + 1)
        context.createCheckpoint()
        assert worst_constraint(context) < 1e-7


@pytest.mark.parametrize("variable", ["", "0"])
def test_openmms_own_integrators_raise_as_soon(variable, monkeypatch):
    monkeypatch.setenv("CLUSTERPAIR_STEP", variable)
    integrator = langevin() if variable else openmm.NoseHooverIntegrator(0.002)
    if not variable:  # a pair within a water is one that the engine declines
        integrator.addSubsystemThermostat([2], [(0, 1)], 300, 10, 300, 10)
    context = step_context(explosive_waters(), integrator)
    assert step_engines(context) == {"openmm"}
    start = motion_of(context)[0]
    blow_up(context)
    with pytest.raises(openmm.OpenMMException, match=OPENMM_WORDS):
        integrator.step(5)
    with pytest.warns(RuntimeWarning, match=OPENMM_WORDS[1:]):
        assert np.isnan(plain(context.getState(energy=True).getPotentialEnergy()))
    defuse(context)
    context.setPositions(start)
    assert np.isfinite(plain(context.getState(energy=True).getPotentialEnergy()))


def test_a_metropolis_block_rejects_a_trial_that_is_nan():
    spoil = ("x", "x + sqrt(sign) - 1")
    judge = [
        ("beginIfBlock", "step(before + 1000 - energy) != 1"),
        ("x", "old"),
        ("addComputeGlobal", "no", "1"),
    ]
    steps = [("before", "energy"), KICK, *DRIFT, spoil, *judge, ("endBlock",)]
    integrator = custom(*steps, variables=["old"], before=0, sign=-1, no=0)
    context = calm_context(lambda: integrator)
    start = motion_of(context)[0]
    with no_warning():
        integrator.step(LAG + 1)
        assert integrator.getGlobalVariableByName("no") == 1
        assert np.array_equal(motion_of(context)[0], start)
        context.createCheckpoint()
        integrator.setGlobalVariableByName("sign", 1)
        context.setVelocities(np.full(start.shape, 0.1))
        integrator.step(1)
        assert np.abs(motion_of(context)[0] - start).max() > 1e-5


def test_a_member_that_judges_its_moves_excuses_no_other():
    integrator = openmm.CompoundIntegrator()
    integrator.addIntegrator(
        custom(("before", "energy"), ("old", "x"), ("x", "old"), variables=["old"], before=0)
    )
    integrator.addIntegrator(langevin())
    context = calm_context(lambda: integrator)
    integrator.step(1)
    integrator.setCurrentIntegrator(1)
    blow_up(context)
    with pytest.raises(openmm.OpenMMException, match=BROKEN_WATER):
        integrator.step(2)


def test_new_positions_revive_a_nested_force_in_a_context_that_is_not_enabled():
    system, force, positions = chains_and_ions()
    outer = openmm.CustomCVForce("inner")
    outer.addCollectiveVariable("inner", openmm.XmlSerializer.clone(force))
    system.removeForce(0)
    system.addForce(outer)
    context = engine_context(system, positions)
    before = evaluate(context)
    context.setPositions(np.full_like(positions, np.nan))
    with pytest.warns(RuntimeWarning, match="position of particle 0"):
        assert np.isnan(plain(context.getState(energy=True).getPotentialEnergy()))
    context.setPositions(positions)
    assert_agree(evaluate(context), before)


@pytest.mark.parametrize("is_nested", [False, True])
def test_derivatives_of_a_failed_state_are_nan(is_nested):
    system, force, positions = chains_and_ions()
    force.addGlobalParameter("lam", 0.5)
    force.addParticleParameterOffset("lam", 0, 0.1, 0, 0)
    force.addEnergyParameterDerivative("lam")
    if is_nested:
        outer = openmm.CustomCVForce("inner")
        outer.addCollectiveVariable("inner", openmm.XmlSerializer.clone(force))
        system.removeForce(0)
        system.addForce(outer)
        clusterpair.enable()
    context = engine_context(system, positions)

    def read():
        state = context.getState(energy=True, parameterDerivatives=True)
        return [plain(state.getPotentialEnergy()), state.getEnergyParameterDerivatives()["lam"]]

    before = read()
    context.setPositions(np.where(np.arange(3) == 1, np.inf, positions))
    with pytest.warns(RuntimeWarning, match="position of particle 0") as caught:
        assert np.isnan(read()).all()
    assert len(caught) == 1
    context.setPositions(positions)
    assert read() == pytest.approx(before, rel=1e-5)


def test_a_blow_up_that_reaches_a_parameter_is_still_one():
    system, force, positions = chains_and_ions()
    force.addGlobalParameter("lam", 0.5)
    force.addParticleParameterOffset("lam", 0, 0.1, 0, 0)
    integrator = custom(("x", "x + sqrt(sign)"), ("lam", "lam + 1e-9*energy"), KICK, sign=-1)
    context = engine_context(system, positions, integrator=integrator)
    with pytest.raises(openmm.OpenMMException, match=OPENMM_WORDS):
        integrator.step(1)
    with pytest.warns(RuntimeWarning, match=OPENMM_WORDS[1:]):
        assert np.isnan(plain(context.getState(energy=True).getPotentialEnergy()))
    context.setPositions(positions)
    with pytest.raises(openmm.OpenMMException, match="global parameter 0 is"):
        context.getState(energy=True)


def test_a_speed_that_the_momentum_cannot_hold_is_a_blow_up():
    molecules = Molecules()
    molecules.add(10), molecules.add(10)
    molecules.system.addForce(openmm.CMMotionRemover())
    context = step_context(molecules, verlet(1e-12))
    context.setVelocities([(0, 0, 0), (1e9, 0, 0)])
    with pytest.raises(openmm.OpenMMException, match=f"{OPENMM_WORDS}: the velocity of particle"):
        context.getIntegrator().step(LAG)


@pytest.mark.parametrize("fuse", [2, 140, 150], ids=["early", "late", "last step"])
@pytest.mark.parametrize("move_class", ["LangevinDynamicsMove", "LangevinSplittingDynamicsMove"])
@pytest.mark.parametrize("has_pairs", [True, False])
def test_openmmtools_retries(move_class, fuse, has_pairs):
    openmmtools = pytest.importorskip("openmmtools")
    unit, attempts = openmm.unit, []

    class Move(getattr(openmmtools.mcmc, move_class)):
        def _before_integration(self, context, _):
            assert step_engines(context) == {"clusterpair"}
            context.setParameter("fuse", 1e9 if attempts else fuse - 1.5)
            attempts.append(context)

    molecules = explosive_waters(has_pairs)
    velocities = np.zeros((len(molecules.positions), 3))
    velocities[-1, 0] = CLOCK_SPEED
    sample = openmmtools.states.SamplerState(
        np.array(molecules.positions) * unit.nanometer, velocities * unit.nanometer / unit.picosecond
    )
    move = Move(2 * unit.femtosecond, 1e-6 / unit.picosecond, n_steps=150, n_restart_attempts=2)
    clusterpair.enable()
    cache = openmmtools.cache.ContextCache(
        openmm.Platform.getPlatformByName("OpenCL"), {"Precision": "mixed"}
    )
    with pytest.warns(Warning, match=OPENMM_WORDS[1:]):
        move.apply(openmmtools.states.ThermodynamicState(molecules.system, 300 * unit.kelvin), sample, cache)
    assert len(attempts) == 2
    assert np.isfinite(plain(sample.potential_energy)) and worst_constraint(attempts[1]) < 1e-7
    assert plain(sample.positions)[-1, 0] == pytest.approx(150, abs=0.01)
