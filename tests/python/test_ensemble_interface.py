"""What a script sees of an Ensemble: members, reporters, errors and signals."""

import copy
import os
import pickle
import signal
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openmm
import pytest
from openmm import app, unit

import clusterpair
from clusterpair import Ensemble, _ensemble
from samples import add_bonds, chains_and_ions
from support import plain, positions_of

# Most of this is the same on any platform, and the Reference platform compiles nothing.
REFERENCE = openmm.Platform.getPlatformByName("Reference")
BOX_EDGE = 2


def flyer(integrator=None, kind=app.Simulation, step=0):
    """One particle in a periodic box. Its x grows by 0.1 nm in a step, so that it soon leaves the box."""
    system, force = openmm.System(), openmm.CustomExternalForce("height + 0*periodicdistance(x,y,z,0,0,0)")
    force.addParticle(system.addParticle(1))
    force.addGlobalParameter("height", 0)
    system.addForce(force)
    system.setDefaultPeriodicBoxVectors(*np.diag(3 * [BOX_EDGE]))
    simulation = kind(app.Topology(), system, integrator or openmm.VerletIntegrator(0.1), REFERENCE)
    simulation.context.setPositions([[0.05, 0.5, 0.5]])
    simulation.context.setVelocities([[1, 0, 0]])
    simulation.currentStep = step
    return simulation


def doomed(kind=app.Simulation):
    """It blows up after its seventh step, on a platform that notices."""
    system, _, positions = chains_and_ions(openmm.NonbondedForce.CutoffPeriodic)
    clusterpair.restore(system)
    platform = openmm.Platform.getPlatformByName("CPU")
    simulation = kind(app.Topology(), system, openmm.VerletIntegrator(1e-5), platform)
    simulation.context.setPositions(positions)
    Log(simulation, 7, action=lambda _: simulation.context.setVelocities(np.nan * positions))
    return simulation


def on_engine(step=0):
    system, _, positions = chains_and_ions()
    add_bonds(system)
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.001)
    integrator.setRandomNumberSeed(1)
    simulation = app.Simulation(
        app.Topology(), system, integrator, openmm.Platform.getPlatformByName("OpenCL")
    )
    simulation.context.setPositions(positions)
    simulation.currentStep = step
    return simulation


class Log:
    """A reporter that keeps all that it is asked and given."""

    def __init__(self, simulation, interval, form="dict", periodic=None, action=None):
        self.interval, self.form, self.periodic, self.action = interval, form, periodic, action
        self.asked, self.steps, self.x = [], [], []
        self.simulation = simulation
        simulation.reporters.append(self)

    def describeNextReport(self, simulation):
        assert simulation is self.simulation
        self.asked.append(simulation.currentStep)
        steps = self.interval and self.interval - simulation.currentStep % self.interval
        return {
            "dict": {"steps": steps, "periodic": self.periodic, "include": ["positions"]},
            "five": (steps, True, False, False, False),
            "six": (steps, True, False, False, False, self.periodic),
            "countdown": (self.interval, True, False, False, False),
        }[self.form]

    def report(self, simulation, state):
        assert simulation is self.simulation and state.getStepCount() == simulation.currentStep
        self.steps.append(simulation.currentStep)
        self.x.append(plain(state.getPositions())[0].x)
        if self.action:
            self.action(simulation)


def raiser(error):
    def action(*_):
        raise error

    return action


def counts(ensemble):
    return [getattr(member, "context", member).getStepCount() for member in ensemble.members]


@pytest.fixture
def lengths(monkeypatch):
    """Of the calls into the library."""
    found, step = [], _ensemble._Native.step
    monkeypatch.setattr(
        _ensemble._Native, "step", lambda self, steps, *rest: found.append(steps) or step(self, steps, *rest)
    )
    return found


@pytest.mark.parametrize("seed", range(20))
def test_reporters_see_what_they_see_alone(seed):
    def run(step):
        random = np.random.default_rng(seed)
        simulations = [flyer(step=int(random.integers(50))) for _ in range(3)]
        forms, wraps = ["dict", "five", "six", "countdown"], [None, True, False]
        logs = [
            Log(simulation, int(random.integers(25)), random.choice(forms), random.choice(wraps))
            for simulation in simulations
            for _ in range(random.integers(1, 4))
        ]
        for steps in 0, 1, 37, int(random.integers(60)):
            step(simulations, steps)
        assert any(log.steps for log in logs)
        return [(log.asked, log.steps, log.x) for log in logs], [each.currentStep for each in simulations]

    alone = run(lambda simulations, steps: [each.step(steps) for each in simulations])
    assert run(lambda simulations, steps: Ensemble(simulations).step(steps)) == alone


def test_members_on_the_engine_share_launches_and_report(lengths):
    simulations = [on_engine(), on_engine(step=3)]
    ensemble = Ensemble(iter([*simulations, flyer().context]))
    logs = [Log(simulation, 10, periodic=False) for simulation in simulations]
    ensemble.step(np.int64(17))
    assert [entry["batch"] for entry in ensemble.describe()] == [0, 0, None]
    assert all(entry["reason"] for entry in ensemble.describe())
    assert [log.steps for log in logs] == [[10], [10, 20]] and counts(ensemble) == [17, 20, 17]
    assert lengths == [7, 3, 7]
    assert logs[1].x[1] == positions_of(simulations[1].context)[0, 0] != logs[1].x[0]

    first = simulations[0]
    state, platform = first.context.getState(positions=True), first.context.getPlatform()
    old = weakref.ref(first.context)
    first.integrator = copy.copy(first.integrator)
    first.context = openmm.Context(first.system, first.integrator, platform)
    first.context.setState(state)
    assert old() is None
    simulations[1].context.reinitialize(preserveState=True)
    ensemble.step(3)
    assert counts(ensemble) == [20, 23, 20] and logs[0].steps == [10, 20]
    assert [entry["batch"] for entry in ensemble.describe()] == [0, 0, None]

    first.step = lambda steps: None
    ensemble.step(1)
    assert counts(ensemble) == [20, 24, 21] and ensemble.describe()[0]["batch"] is None


def test_calls_are_as_long_as_the_reporters_allow(lengths):
    ensemble = Ensemble([flyer(), flyer(), flyer().context])
    ensemble.step(6000)
    Log(ensemble.members[0], 400)
    Log(ensemble.members[1], 800)
    ensemble.step(1000)
    assert lengths == [6000, 400, 400, 200]


def test_a_reporter_may_change_the_step_count_and_the_reporters():
    def rewind_once(simulation):
        simulation.currentStep = 0
        simulation.reporters.clear()

    ensemble = Ensemble([flyer(), flyer()])
    Log(ensemble.members[0], 6, action=rewind_once)
    ensemble.step(10)
    assert counts(ensemble) == [10, 10]
    assert [positions_of(each.context)[0, 0] for each in ensemble.members] == pytest.approx([1.65, 1.05])


class Twice(app.Simulation):
    def step(self, steps):
        super().step(2 * steps)


class Longer(app.Simulation):
    def _simulate(self, endStep):
        super()._simulate(endStep + 1)


class Thrice(openmm.VerletIntegrator):
    def step(self, steps):
        super().step(3 * steps)


class Plain(openmm.VerletIntegrator):
    pass


def test_python_overrides_keep_their_meaning():
    members = [flyer(kind=Twice), flyer(kind=Longer), flyer(Thrice(0.1)), flyer(Thrice(0.1)).context]
    ensemble = Ensemble([*members, flyer(Plain(0.1))])
    ensemble.step(4)
    assert counts(ensemble) == [8, 5, 12, 12, 4]
    *reasons, last = (entry["reason"] for entry in ensemble.describe())
    assert reasons == [
        f"its {owner} in Python"
        for owner in ("Twice overrides step", "Longer overrides _simulate", *2 * ["Thrice overrides step"])
    ]
    assert "Python" not in last


def test_blow_ups_name_their_members_and_the_others_finish():
    ensemble = Ensemble([flyer(), doomed(), flyer(), doomed(Twice)])
    logs = [Log(member, 5) for member in ensemble.members]
    with (
        pytest.warns(RuntimeWarning, match="others go on.*member 1 "),
        pytest.raises(openmm.OpenMMException, match=r"(?s)^Particle coordinate is NaN.*member 1 .*member 3 "),
    ):
        ensemble.step(22)
    assert [log.steps for log in logs] == 2 * [[5, 10, 15, 20], [5]]
    assert counts(ensemble)[::2] == [22, 22] and list(ensemble.failures) == [1, 3]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("error", [OSError("the disk is full"), StopIteration("converged")])
def test_a_reporters_error_stops_only_its_member(error):
    ensemble = Ensemble([flyer(), flyer()])
    logs = [Log(ensemble.members[0], 4, action=raiser(error)), Log(ensemble.members[1], 4)]
    with pytest.raises(type(error)) as caught:
        ensemble.step(10)
    assert caught.value is error and list(ensemble.failures) == [0] and str(error) in ensemble.failures[0]
    assert sys.version_info < (3, 11) or "member 0 " in error.__notes__[0]
    assert counts(ensemble) == [4, 10] and logs[1].steps == [4, 8]
    logs[0].action = None
    ensemble.step(4)
    assert counts(ensemble) == [8, 14] and not ensemble.failures


def test_an_error_in_describing_a_report_stops_only_its_member():
    ensemble = Ensemble([flyer(), flyer()])
    Log(ensemble.members[0], 4, form="unknown")
    with pytest.warns(RuntimeWarning), pytest.raises(KeyError):
        ensemble.step(10)
    assert counts(ensemble) == [0, 10]


@pytest.mark.parametrize(
    ("action", "error"),
    [(raiser(SystemExit()), SystemExit), (lambda _: signal.raise_signal(signal.SIGINT), KeyboardInterrupt)],
)
def test_the_end_of_the_program_waits_for_the_reports_that_are_due(action, error):
    ensemble = Ensemble([flyer(), flyer()])
    logs = [Log(ensemble.members[0], 4, action=action), Log(ensemble.members[1], 4)]
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(error):
        ensemble.step(10)
    assert counts(ensemble) == [4, 4] and logs[1].steps == [4]
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_second_ctrl_c_does_not_wait():
    def hang(_):
        for _ in range(2):
            signal.raise_signal(signal.SIGINT)
        log.steps.append("went on")

    ensemble = Ensemble([flyer()])
    log = Log(ensemble.members[0], 4, action=hang)
    with pytest.raises(KeyboardInterrupt):
        ensemble.step(10)
    assert log.steps == [4]


def send_once_stepping(monkeypatch, number):
    """The signal comes from another thread, once the library has asked whether to stop."""
    step, sender = _ensemble._Native.step, threading.Thread(target=os.kill, args=(os.getpid(), number))

    def should_stop_later(should_stop):
        if sender.ident is None:
            sender.start()
        return should_stop()

    monkeypatch.setattr(
        _ensemble._Native,
        "step",
        lambda self, steps, going, stop: step(self, steps, going, lambda: should_stop_later(stop)),
    )


def test_ctrl_c_ends_a_long_call_with_all_members_at_one_step(monkeypatch):
    ensemble = Ensemble([on_engine(), on_engine(), flyer()])
    send_once_stepping(monkeypatch, signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        ensemble.step(10**12)
    assert [entry["batch"] for entry in ensemble.describe()] == [0, 0, None]
    (taken,) = set(counts(ensemble))
    assert taken > 0 and plain(ensemble.members[0].context.getTime()) == pytest.approx(0.001 * taken)


def test_a_handler_that_returns_sees_the_progress_and_the_run_goes_on(monkeypatch):
    ensemble, seen = Ensemble([flyer(), flyer()]), []
    log = Log(ensemble.members[0], 30_000)
    send_once_stepping(monkeypatch, signal.SIGUSR1)
    before = signal.signal(signal.SIGUSR1, lambda *_: seen.extend(counts(ensemble)))
    try:
        ensemble.step(60_000)
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert 0 < seen[0] == seen[1] < 60_000
    assert counts(ensemble) == [60_000, 60_000] and log.steps == [30_000, 60_000]


def test_another_thread_may_step():
    ensemble = Ensemble([flyer()])
    with ThreadPoolExecutor(1) as pool:
        pool.submit(ensemble.step, 3).result()
    assert counts(ensemble) == [3]


def test_energies_have_a_row_for_each_member_and_units():
    ensemble = Ensemble([flyer(), flyer(kind=Twice), flyer().context])
    ensemble.members[2].setParameter("height", 7)
    energies = ensemble.energies(iter([{}, {"height": 2}, {"height": 1 * unit.kilocalorie_per_mole}]))
    expected = [[0, 2, 4.184], [0, 2, 4.184], [7, 2, 4.184]]
    assert energies.value_in_unit(unit.kilojoule_per_mole) == pytest.approx(np.array(expected))
    assert ensemble.members[2].getParameter("height") == 7
    assert not plain(ensemble.energies([{"height": 2}], groups={1})).any()


def test_bad_members_are_refused():
    simulation = flyer()
    for members, error, message in [
        ([], openmm.OpenMMException, "at least one"),
        (simulation, TypeError, "a list of Simulations or Contexts, not a Simulation"),
        ([simulation, simulation.integrator], TypeError, "member 1 is a VerletIntegrator"),
        ([simulation, flyer(), simulation], openmm.OpenMMException, "0 and 2"),
        ([simulation, simulation.context], openmm.OpenMMException, "0 and 1"),
    ]:
        with pytest.raises(error, match=message):
            Ensemble(members)


@pytest.mark.parametrize(
    ("steps", "error"),
    [(-1, ValueError), (2.5, TypeError), ("3", TypeError), (1 * unit.picosecond, TypeError)],
)
def test_bad_counts_are_refused(steps, error):
    ensemble = Ensemble([flyer()])
    with pytest.raises(error, match="number of steps"):
        ensemble.step(steps)
    assert counts(ensemble) == [0]


@pytest.mark.parametrize(
    "delete",
    [
        lambda simulation: delattr(simulation, "context"),
        lambda simulation: setattr(simulation, "context", None),
        lambda simulation: openmm.Context.__swig_destroy__(simulation.context),
    ],
)
def test_a_deleted_context_is_named(delete):
    ensemble = Ensemble([flyer(), flyer()])
    delete(ensemble.members[1])
    for action in lambda: ensemble.step(1), ensemble.describe, lambda: ensemble.energies([{}]):
        with pytest.raises(openmm.OpenMMException, match=r"member 1 .* deleted"):
            action()
    assert ensemble.members[0].currentStep == 0


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_copies_are_refused(duplicate):
    with pytest.raises(TypeError, match="cannot be copied or pickled"):
        duplicate(Ensemble([flyer()]))
