"""OpenMM's own multistate samplers under enable() and `run`."""

import copy
import os
import random
import subprocess
import sys
import types
import weakref

import numpy as np
import openmm
import pytest
from openmm import app, unit

import clusterpair
from clusterpair._samplers import common, hooks
from sampler_support import ENERGY_TOLERANCE, TOGETHER, alchemical_sample, opencl, reference_energies
from support import plain

pytestmark = [
    pytest.mark.skipif(not hasattr(app, "ReplicaExchangeSampler"), reason="needs OpenMM 8.6"),
    pytest.mark.filterwarnings("ignore:.*it uses the Reference platform"),
]

LAMBDAS = [{"lambda_electrostatics": value} for value in (1.0, 0.9, 0.8)]
TEMPERATURES = [{"temperature": value * unit.kelvin} for value in (300, 310, 320)]
STEPS = 3


def create_simulation(platform=None, friction=1):
    system, positions = alchemical_sample()
    integrator = openmm.LangevinMiddleIntegrator(300, friction, 0.001)
    simulation = app.Simulation(app.Topology(), system, integrator, platform or opencl())
    simulation.context.setPositions(positions)
    simulation.context.setVelocitiesToTemperature(300, 1)
    return simulation


def create_sampler(states, kind=None, **options):
    return (kind or app.ReplicaExchangeSampler)(states, create_simulation(**options), STEPS)


def velocities_in(sampler):
    return np.array([plain(state.getVelocities(asNumpy=True)) for state in sampler.replicaConformation])


def energies_of(system, state, states):
    return reference_energies(system, state.getPositions(), state.getPeriodicBoxVectors(), states)


@pytest.mark.parametrize("states", [LAMBDAS, TEMPERATURES], ids=["lambdas", "temperatures"])
def test_exchange_follows_stock(witness, monkeypatch, states):
    """With no friction there is no noise, so only the exchanges are random."""
    runs = []
    for switch in "10":
        monkeypatch.setenv("CLUSTERPAIR_BATCH", switch)
        sampler, history = create_sampler(states, friction=0), []
        sampler.reporters.append(lambda seen, to=history: to.append((seen, seen.replicaStateIndex[:])))
        random.seed(1)
        sampler.simulate(iterations=3)
        assert [seen for seen, _ in history] == 3 * [sampler] and sampler.currentIteration == 3
        assert [state.getStepCount() for state in sampler.replicaConformation] == 3 * [3 * STEPS]
        runs.append((sampler, [indices for _, indices in history]))
    assert witness.batches == 3 * [(3, STEPS)] and witness.energy_calls == 3
    assert witness.lines() == [f"ReplicaExchangeSampler {TOGETHER}"]
    (ours, our_history), (stock, stock_history) = runs
    assert our_history == stock_history and our_history[0] != our_history[-1]
    assert np.abs(velocities_in(ours) - velocities_in(stock)).max() < 3e-4
    assert np.abs(np.diff(velocities_in(stock), axis=0)).max() > 2e-3
    found, expected = (np.array(plain(each.replicaStateEnergy)) for each in (ours, stock))
    assert found == pytest.approx(expected, abs=ENERGY_TOLERANCE)


def test_states_with_weighted_groups_and_independent_noise(witness):
    groups = [{0: 1, 1: 1}, {0: 1, 1: 0.5}, {0}]
    values = [1.0, 1.0, 0.5]
    states = [
        {"lambda_electrostatics": value, "groups": each} for value, each in zip(values, groups, strict=True)
    ]
    sampler = create_sampler(states, friction=50)
    sampler.simulate(1)
    assert witness.batches == [(3, STEPS)]
    assert np.abs(np.diff(velocities_in(sampler)[:2], axis=0)).mean() > 0.1
    for state, row in zip(sampler.replicaConformation, plain(sampler.replicaStateEnergy), strict=True):
        pairs, bonds, halved = energies_of(sampler.simulation.system, state, [(1, {0}), (1, {1}), (0.5, {0})])
        assert bonds > 1
        assert row == pytest.approx([pairs + bonds, pairs + bonds / 2, halved], abs=ENERGY_TOLERANCE)


def test_reporter_writes_and_resumes(witness, tmp_path):
    for resume in False, True:
        sampler = create_sampler(LAMBDAS)
        options = {"energy": True, "checkpoints": True, "resume": resume}
        sampler.reporters.append(app.ReplicaExchangeReporter(str(tmp_path), 1, sampler, **options))
        sampler.simulate(2)
        sampler.reporters.clear()
    assert witness.batches == 4 * [(3, STEPS)]
    log = np.loadtxt(tmp_path / "log.csv", delimiter=",", skiprows=1)
    assert log[:, :2].tolist() == [[k, k * STEPS] for k in range(1, 5)]
    last = np.loadtxt(tmp_path / "energy.csv", delimiter=",")[-1]
    kt = plain(unit.MOLAR_GAS_CONSTANT_R * 300 * unit.kelvin)
    assert last * kt == pytest.approx(np.ravel(plain(sampler.replicaStateEnergy)), rel=1e-5)


def test_blow_up_names_the_replica_and_spares_the_others(witness):
    sampler = create_sampler(LAMBDAS)
    context = sampler.simulation.context
    context.setVelocities(np.full((context.getSystem().getNumParticles(), 3), np.nan))
    sampler.replicaConformation[1] = context.getState(positions=True, velocities=True)
    with pytest.raises(openmm.OpenMMException, match=r"NaN.*\(in replica 1\)"):
        sampler.simulate(1)
    assert [state.getStepCount() for state in sampler.replicaConformation] == [STEPS, 0, STEPS]
    assert sampler.currentIteration == 0 and sampler.replicaStateEnergy is None


def with_own_replicas(monkeypatch):
    class Own(app.ReplicaExchangeSampler):
        def simulateReplica(self, index):
            super().simulateReplica(index)

    return create_sampler(LAMBDAS, Own), "Own.simulateReplica is overridden"


def with_own_loop(monkeypatch):
    sampler = create_sampler(LAMBDAS)
    sampler.simulate = lambda count: [sampler.simulateReplica(k % 3) for k in range(3 * count)]
    return sampler, "ReplicaExchangeSampler.simulate is overridden"


def with_patched_class(monkeypatch):
    stock = app.ReplicaExchangeSampler.simulateReplica
    monkeypatch.setattr(app.ReplicaExchangeSampler, "simulateReplica", lambda *given: stock(*given))
    return create_sampler(LAMBDAS), "ReplicaExchangeSampler.simulateReplica is overridden"


def with_other_version(monkeypatch):
    monkeypatch.setattr(openmm, "__version__", "8.60.0")
    return create_sampler(LAMBDAS), "tested with OpenMM 8.6, and this is 8.60.0"


def with_other_platform(monkeypatch):
    return create_sampler(LAMBDAS, platform=openmm.Platform.getPlatformByName("Reference")), "Reference"


@pytest.mark.parametrize(
    "create", [with_own_replicas, with_own_loop, with_patched_class, with_other_version, with_other_platform]
)
def test_one_by_one_with_a_reason(witness, monkeypatch, create):
    sampler, reason = create(monkeypatch)
    sampler.simulate(2)
    assert [state.getStepCount() for state in sampler.replicaConformation] == 3 * [2 * STEPS]
    (line,) = witness.lines()
    assert "steps its replicas one by one, because " in line and reason in line and witness.batches == []


def test_overrides_that_leave_the_steps_alone(witness):
    class Counting(app.ReplicaExchangeSampler):
        exchanges = 0

        def simulate(self, iterations):
            super().simulate(iterations)

        def exchangeReplicas(self):
            self.exchanges += unit.is_quantity(self.replicaStateEnergy[0][0])

    sampler = create_sampler(LAMBDAS, Counting)
    sampler.simulate(2)
    assert sampler.exchanges == len(witness.batches) == 2 and witness.lines() == [f"Counting {TOGETHER}"]


def test_switches(witness, monkeypatch):
    sampler = create_sampler(LAMBDAS)
    monkeypatch.setenv("CLUSTERPAIR_BATCH", "off")
    with pytest.raises(ValueError, match="CLUSTERPAIR_BATCH must be 0 or 1"):
        sampler.simulate(1)
    clusterpair.disable()
    sampler.simulate(1)
    assert sampler.currentIteration == 1 and witness.batches == witness.lines() == []


def test_replicas_are_kept_beside_the_sampler_and_go_with_it(witness):
    sampler = create_sampler(LAMBDAS)
    context, attributes = sampler.simulation.context, set(vars(sampler))
    sampler.simulate(1)
    replicas = weakref.ref(common.replicas_of(sampler, context, 3))
    sampler.simulate(1)
    assert (
        common.replicas_of(sampler, context, 3) is replicas() and set(vars(copy.copy(sampler))) == attributes
    )
    del sampler
    assert replicas() is None


def test_expanded_ensemble_gets_its_energies_in_one_call(witness):
    simulation = create_simulation()
    sampler = app.ExpandedEnsembleSampler(LAMBDAS, simulation, STEPS)
    sampler.step(2 * STEPS)
    state = simulation.context.getState(positions=True, velocities=True)
    found = np.array(sampler.attemptStateChange(state)) * plain(unit.MOLAR_GAS_CONSTANT_R * 300 * unit.kelvin)
    expected = energies_of(simulation.system, state, [(value, -1) for value in (1, 0.9, 0.8)])
    assert found == pytest.approx(expected, abs=ENERGY_TOLERANCE)
    assert sampler.currentIteration == witness.energy_calls == 3
    assert simulation.context.getParameters().items() == [*LAMBDAS[sampler.currentStateIndex].items()]
    assert witness.lines() == ["ExpandedEnsembleSampler gets its energies in one call"]


UNCHANGED_SCRIPT = """
import sys
assert "openmm" not in sys.modules and sys.modules["sitecustomize"].is_the_users
import numpy, openmm
from openmm import app
assert "clusterpair" not in sys.modules
system = openmm.XmlSerializer.deserialize(open("system.xml").read())
simulation = app.Simulation(app.Topology(), system, openmm.LangevinMiddleIntegrator(300, 1, 0.001))
simulation.context.setPositions(numpy.load("positions.npy"))
app.ReplicaExchangeSampler([{"temperature": t} for t in (300, 310, 320)], simulation, 3).simulate(2)
"""


def test_run_reaches_a_script_that_never_imports_the_package(tmp_path):
    system, positions = alchemical_sample()
    (tmp_path / "system.xml").write_text(openmm.XmlSerializer.serialize(system))
    np.save(tmp_path / "positions.npy", positions)
    (tmp_path / "sitecustomize.py").write_text("is_the_users = True")
    result = subprocess.run(
        [sys.executable, "-m", "clusterpair", "run", sys.executable, "-c", UNCHANGED_SCRIPT],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("ClusterPair: ") == result.stderr.count(TOGETHER) == 1


def test_library_without_the_methods_is_left_alone(witness):
    library = types.ModuleType("openmm.app.replicaexchangesampler")
    library.ReplicaExchangeSampler = type("ReplicaExchangeSampler", (), {"simulate": print})
    hooks._patch(library)
    assert library.ReplicaExchangeSampler.simulate is print
    assert witness.lines() == [
        "ReplicaExchangeSampler stays as it is, because this version of its library has no simulateReplica"
    ]


def test_enable_imports_no_sampler():
    script = "import sys, clusterpair; clusterpair.enable(); sys.exit('openmmtools' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
