"""After an Ensemble's steps, each member is as if it had stepped alone."""

import numpy as np
import openmm
import pytest

import clusterpair
from blow_up_support import blow_up, defuse, explosive_waters
from custom_step_support import DRIFT, KICK, assert_same_variables, baoab, custom, leapfrog
from ensemble_support import Twins, assert_same_state, batched, batches, gas, member
from host_support import REORDER_PERIOD, atom_order
from step_support import langevin, motion_of, step_context, verlet
from support import assert_agree, box_of, create_context, evaluate, on_gpu, plain, reference_for
from test_queued_barostats import BAROSTATS, isotropic
from test_queued_steps import count, seeded
from test_step_sites import sites_on_small_shapes
from test_step_thermostats import brownian, drude_langevin, drude_nose_hoover, nose_hoover, polarized


def gases(make_integrator, count=2, **options):
    return Twins(lambda k: member(gas(), make_integrator(), k + 1, **options), count)


def cold(integrator):
    """Without noise."""
    for name in "setTemperature", "setDrudeTemperature":
        getattr(integrator, name, lambda _: None)(0)
    return integrator


def kinetic_energy(context):
    return plain(context.getState(energy=True).getKineticEnergy())


@pytest.mark.parametrize("precision", ["mixed", on_gpu("single"), on_gpu("double")])
def test_each_member_has_its_own_box_parameters_step_size_groups_and_clock(precision):
    twins = gases(verlet, 3, precision=precision)
    for k in range(3):
        for context in twins.pair(k):
            context.setPeriodicBoxVectors(*np.diag([2.4 + 0.1 * k] * 3))
            context.setParameter("lambda", 0.5 * k)
            context.setParameter("strength", 200 * k)
            context.setStepCount(7 * k)
            context.setTime(0.3 * k)
            context.getIntegrator().setStepSize(0.002 - 0.0004 * k)
            context.getIntegrator().setIntegrationForceGroups({0, 1} if k == 1 else {0, 1, 2})
    before = count(twins.members[0], "evaluations")
    twins.step(40, {"single": 1e-4, "mixed": 1e-5, "double": 1e-7}[precision])
    assert count(twins.members[0], "evaluations") >= before + 40
    for context in twins.pair(2):
        context.getIntegrator().step(5)
    assert_same_state(*twins.pair(2), 1e-4)
    assert_agree(evaluate(twins.members[2]), reference_for(twins.members[2]))


@pytest.mark.exhaustive
def test_the_drift_is_removed_at_each_members_own_interval():
    def make(k):
        system, positions = gas()
        system.getForce(2).setFrequency(10 + 90 * k)
        context = member((system, positions), verlet())
        context.setStepCount(3)
        context.setVelocities(motion_of(context)[1] + 1)
        return context

    twins = Twins(make)
    twins.step(12)
    assert [abs(motion_of(context)[1].mean()) > 0.5 for context in twins.members] == [False, True]


def test_langevin_members_have_their_own_friction_and_temperature():
    twins = gases(lambda: cold(langevin()))
    for context in twins.pair(1):
        context.getIntegrator().setFriction(50)
    twins.step(20)
    for context, temperature in zip(twins.members, (200, 800), strict=True):
        context.getIntegrator().setFriction(200)
        context.getIntegrator().setTemperature(temperature)
    twins.ensemble.step(40)
    freedoms = 3 * 250 - twins.members[0].getSystem().getNumConstraints() - 3
    found = [2 * kinetic_energy(context) / (freedoms * 0.0083145) for context in twins.members]
    assert found == pytest.approx([200, 800], rel=0.2)  # a standard deviation is 5%


def test_a_script_may_change_members_between_calls(monkeypatch):
    monkeypatch.setenv("OPENMM_CLUSTERPAIR", "1")  # for reinitialize()

    def compound():
        integrator = openmm.CompoundIntegrator()
        for each in verlet(), cold(langevin()):
            integrator.addIntegrator(each)
        return integrator

    def recharge(context):
        force = context.getSystem().getForce(0)
        force.setParticleParameters(101, -0.5, 0.2, 0.03)
        force.updateParametersInContext(context)

    def reinitialize(context):
        context.getSystem().getForce(1).setBondParameters(0, 0, 1, 0.12, 20000)
        context.reinitialize(preserveState=True)

    twins = gases(compound, 3)
    state = twins.alone[0].getState(positions=True, velocities=True, parameters=True)
    checkpoint = twins.alone[2].createCheckpoint()
    twins.step(5)
    for change, expected in [
        (recharge, [0, 0, 0]),
        (lambda context: context.setParameter("lambda", 1), [0, 0, 0]),
        (lambda context: context.getIntegrator().setCurrentIntegrator(1), [0, None, 0]),
        (lambda context: context.loadCheckpoint(checkpoint), [0, 0, 0]),
        (lambda context: context.setState(state), [0, 0, 0]),
        (reinitialize, [0, 0, 0]),
    ]:
        for context in twins.pair(1):
            change(context)
        assert batches(twins.ensemble) == expected
        twins.step(5)


def test_molecules_are_wrapped_and_reordered_as_in_single_steps():
    twins = gases(verlet)
    for k, steps_left in enumerate([10, 30]):
        for context in twins.pair(k):
            context.setStepCount(REORDER_PERIOD - steps_left)
    first = atom_order(twins.members[0])
    twins.step(20)
    assert [atom_order(context) != first for context in twins.members] == [True, False]
    twins.members[1].getIntegrator().step(9)
    assert atom_order(twins.members[1]) == first
    twins.members[1].getIntegrator().step(1)
    assert atom_order(twins.members[1]) != first
    twins.alone[1].getIntegrator().step(10)
    twins.step(5)


@pytest.mark.exhaustive
def test_a_long_call_wraps_on_the_way():
    """Single precision loses the small steps of an atom that gets far from the origin."""
    system, force = openmm.System(), openmm.NonbondedForce()
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(0.5)
    for _ in range(2):
        system.addParticle(1)
        force.addParticle(0, 0.1, 0.1)
    system.addForce(force)
    members = [member((system, [[0, 0, 0], [0, 1, 1]]), verlet(0.001)) for _ in range(2)]
    for context in members:
        context.setVelocities([[1, 0, 0]] * 2)
    batched(members).step(REORDER_PERIOD + 7)
    for context in members:
        assert context.getStepCount() == REORDER_PERIOD + 7
        assert motion_of(context)[0, :, 0] == pytest.approx([5.007] * 2, abs=1e-5)


def test_custom_integrators_have_their_own_variables():
    steps = [("taken", "taken + rate"), ("total", "total + rate*v"), ("addComputeSum", "twice", "m*v*v")]
    twins = gases(lambda: leapfrog(*steps, ("dt", "0.99*dt"), variables=["total"], taken=0, rate=1, twice=0))
    for k in range(2):
        for context in twins.pair(1):
            context.getIntegrator().setGlobalVariableByName("rate", 2 + k)
        twins.ensemble.step(10)
        for ours, alone in map(twins.pair, range(2)):
            alone.getIntegrator().step(10)
            assert np.abs(motion_of(ours)[0] - motion_of(alone)[0]).max() < 1e-5
            assert plain(ours.getTime()) == pytest.approx(plain(alone.getTime()), rel=1e-12)
            assert ours.getIntegrator().getStepSize() == alone.getIntegrator().getStepSize()
            assert_same_variables(ours, alone)
    assert [each.getIntegrator().getGlobalVariableByName("taken") for each in twins.members] == [20, 50]


@pytest.mark.exhaustive
def test_a_custom_integrator_keeps_no_forces_from_before_the_batch():
    half_kick = ("v", "v + dt/2*f/m")
    twins = gases(lambda: custom(half_kick, *DRIFT, half_kick, variables=["old"]))
    for _ in range(2):
        for context in twins.members + twins.alone:
            context.getIntegrator().step(1)
        twins.step(10)


@pytest.mark.exhaustive
def test_openmmtools_langevin_integrator():
    integrators = pytest.importorskip("openmmtools.integrators")

    def make():
        integrator = integrators.LangevinIntegrator(0, 5, 0.002, "V R O R V", 1e-8)
        integrator.setGlobalVariableByName("kT", 0)
        return integrator

    gases(make).step(20)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("make_molecules", "make_integrator"),
    [
        (sites_on_small_shapes, verlet),
        (polarized, lambda: cold(brownian())),
        (polarized, lambda: cold(drude_langevin())),
        (polarized, nose_hoover),
        (polarized, drude_nose_hoover),
    ],
)
def test_virtual_sites_and_other_integrators(make_molecules, make_integrator):
    twins = Twins(lambda _: step_context(make_molecules(), make_integrator()))
    for context in twins.pair(1):
        context.setVelocitiesToTemperature(100, 5)
    for _ in range(2):
        twins.step(10, 1e-6)


@pytest.mark.exhaustive
def test_andersen_thermostats_have_their_own_temperature():
    members = [member(gas(seeded(openmm.AndersenThermostat(300, 200))), verlet()) for _ in range(2)]
    members[1].setParameter(openmm.AndersenThermostat.Temperature(), 1200)
    batched(members).step(60)
    assert kinetic_energy(members[1]) / kinetic_energy(members[0]) == pytest.approx(4, rel=0.3)


def test_barostats_have_their_own_pressure():
    members = [member(gas(seeded(isotropic(2))), verlet()) for _ in range(3)]
    ensemble = batched(members)
    members[0].setParameter(openmm.MonteCarloBarostat.Pressure(), 1)
    members[2].getSystem().getForce(4).setFrequency(0)
    still = member(gas(), verlet())
    for _ in range(60):  # no call has two steps
        ensemble.step(1)
    still.getIntegrator().step(60)
    assert box_of(members[0])[0, 0] > 2.4 > box_of(members[1])[0, 0]
    assert np.abs(motion_of(members[2])[0] - motion_of(still)[0]).max() < 1e-4
    for context in members[:2]:
        assert_agree(evaluate(context), reference_for(context))
        context.getIntegrator().step(4)
        # No molecule has jumped to another image.
        assert np.abs(motion_of(context)[0] / box_of(context)[0, 0] - gas()[1] / 2.4).max() < 0.5


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["anisotropic", "membrane", "two"])
def test_other_barostats(name):
    members = [member(gas(*map(seeded, BAROSTATS[name]())), baoab()) for _ in range(2)]
    batched(members).step(60)
    assert not np.array_equal(*map(box_of, members))
    for context in members:
        assert np.abs(box_of(context) - 2.4 * np.eye(3)).max() > 1e-3
        assert_agree(evaluate(context), reference_for(context))


def test_the_same_program_gives_the_same_bits_also_from_checkpoints():
    def start():
        members = [member(gas(seeded(isotropic(10))), langevin(), k + 1) for k in range(2)]
        return members, batched(members)

    def go_on(members, ensemble):
        ensemble.step(30)
        return [context.createCheckpoint() for context in members]

    run = start()
    halfway, end = go_on(*run), go_on(*run)
    assert go_on(*start()) == halfway != end
    members, ensemble = start()
    for context, checkpoint in zip(members, halfway, strict=True):
        context.loadCheckpoint(checkpoint)
    assert go_on(members, ensemble) == end


def test_noise_is_independent_between_members_and_calls_also_from_one_checkpoint():
    """The friction is so high that each step forgets the velocities."""
    members = [member(gas(), seeded(openmm.LangevinMiddleIntegrator(300, 1e5, 0.001))) for _ in range(2)]
    ensemble, noises = batched(members), []
    for _ in range(2):
        for _ in range(2):
            ensemble.step(1)
            noises += [motion_of(context)[1].ravel() for context in members]
        checkpoint = members[0].createCheckpoint()
        for context in members:
            context.loadCheckpoint(checkpoint)
    assert np.abs(np.corrcoef(noises) - np.eye(len(noises))).max() < 0.2  # five standard deviations


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_blow_up_names_its_member_and_spares_the_others():
    members = [step_context(explosive_waters(), verlet()) for _ in range(3)]
    alone, ensemble = step_context(explosive_waters(), verlet()), batched(members)
    healthy = members[1].getState(positions=True, velocities=True)
    blow_up(members[1])
    with pytest.raises(openmm.OpenMMException, match=r"^Particle coordinate is NaN.*member 1\b"):
        ensemble.step(30)
    alone.getIntegrator().step(30)
    for context in members[0], members[2]:
        assert_same_state(context, alone)
    with pytest.raises(openmm.OpenMMException, match="No checkpoint"):
        members[1].createCheckpoint()
    defuse(members[1])
    members[1].setState(healthy)
    ensemble.step(30)
    assert_same_state(members[1], alone)


def test_other_members_run_in_turn_and_say_why():
    def with_parameter_ramp():
        return custom(KICK, *DRIFT, ("strength", "strength + 1"), variables=["old"])

    cases = [
        (lambda: member(gas(), verlet()), 0, "shares"),
        (lambda: member(gas(), cold(langevin())), 1, "shares"),
        (lambda: create_context(*gas(), "Reference"), None, "uses Reference"),
        (lambda: member(gas(), verlet(), 2), 0, "shares"),
        (lambda: member(gas(), verlet(), enabled=False), None, "enable()"),
        (lambda: member(gas(), cold(langevin()), 2), 1, "shares"),
        (lambda: member(gas(), leapfrog()), None, "no other member"),
        (lambda: member(gas(), with_parameter_ramp()), None, "sets a parameter"),
        (lambda: member(gas(), openmm.VariableVerletIntegrator(1e-4)), None, "VariableVerletIntegrator"),
        (lambda: member(gas(openmm.CustomVolumeForce("v")), verlet()), None, "CustomVolumeForce"),
        (lambda: member(gas(openmm.CMMotionRemover()), verlet()), None, "several CMMotionRemovers"),
    ]
    members = [make() for make, _, _ in cases]
    ensemble = clusterpair.Ensemble(members)
    for entry, (_, batch, words) in zip(ensemble.describe(), cases, strict=True):
        assert entry["batch"] == batch and words in entry["reason"]
    ensemble.step(3)
    assert [context.getStepCount() for context in members] == [3] * len(cases)
    assert members[7].getParameter("strength") == 3


def test_a_member_without_positions_fails_alone():
    members = [member(gas(), verlet()) for _ in range(3)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENMM_CLUSTERPAIR", "1")
        members[1].reinitialize()
    with pytest.raises(openmm.OpenMMException, match=r"positions have not been set.*member 1\b"):
        batched(members).step(2)
    assert [context.getStepCount() for context in members] == [2, 0, 2]
