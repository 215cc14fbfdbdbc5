"""openmmtools' multistate samplers under enable(). test_host_openmmtools.py has them under MPI."""

import types
import weakref

import numpy as np
import openmm
import pytest
from openmm import unit

from clusterpair._samplers import common
from sampler_support import ENERGY_TOLERANCE, TOGETHER, alchemical_sample, opencl, reference_energies
from support import plain

openmmtools = pytest.importorskip("openmmtools")
from openmmtools import alchemy, cache, mcmc, multistate, states  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:.*it uses the Reference platform")

LAMBDAS = (1.0, 0.9, 0.8)
STEPS = 3
REDUCED_TOLERANCE = ENERGY_TOLERANCE / 2.5  # kT


@pytest.fixture(scope="module")
def contexts():
    """For most tests, because a Context takes longer to make than their steps take."""
    shared = cache.ContextCache(opencl())
    yield shared
    shared.empty()


class Rotating(multistate.ReplicaExchangeSampler):
    """Exchanges that depend on no rounding, and need no compiler."""

    def _mix_replicas(self):
        return np.roll(self._replica_thermodynamic_states, 1)


def window(value, temperature=300, pressure=None, system=None):
    system = system or alchemical_sample()[0]
    whole = states.ThermodynamicState(system, temperature * unit.kelvin, pressure)
    return states.CompoundThermodynamicState(whole, [alchemy.AlchemicalState(lambda_electrostatics=value)])


def other_system():
    system, _ = alchemical_sample()
    system.getForce(1).setBondParameters(0, 0, 1, 0.1, 1e5)
    return system


def langevin(**options):
    return mcmc.LangevinDynamicsMove(n_steps=STEPS, constraint_tolerance=1e-5, **options)


def create_sampler(
    folder, contexts, kind=Rotating, move=None, windows=None, unsampled=None, count=3, **options
):
    system, positions = alchemical_sample()
    velocities = np.random.default_rng(1).normal(0, 0.4, positions.shape) * unit.nanometer / unit.picosecond
    start = states.SamplerState(positions * unit.nanometer, velocities, system.getDefaultPeriodicBoxVectors())
    sampler = kind(
        mcmc_moves=move or langevin(), number_of_iterations=9, online_analysis_interval=None, **options
    )
    reporter = multistate.MultiStateReporter(str(folder / "run.nc"), checkpoint_interval=1)
    windows = windows or [window(value) for value in LAMBDAS]
    sampler.create(windows, count * [start], reporter, unsampled_thermodynamic_states=unsampled)
    sampler.sampler_context_cache = sampler.energy_context_cache = contexts
    return sampler


def positions_in(sampler):
    return np.array([plain(state.positions) for state in sampler.sampler_states])


def have_moved(sampler):
    return (np.abs(positions_in(sampler) - alchemical_sample()[1]).max(axis=(1, 2)) > 1e-3).tolist()


def reduced_potential(state, configuration):
    where = configuration.positions, configuration.box_vectors
    system = state.get_system(remove_thermostat=True, remove_barostat=True)
    (energy,) = reference_energies(system, *where, [(state.lambda_electrostatics, -1)])
    if state.pressure is not None:
        energy += plain(state.pressure * configuration.volume * unit.AVOGADRO_CONSTANT_NA)
    return energy / plain(state.kT)


def assert_stored_energies_are_right(sampler):
    reporter, iteration = sampler._reporter, sampler.iteration
    sampled, is_neighbor, unsampled = reporter.read_energies(iteration)
    windows, ends = reporter.read_thermodynamic_states()
    for k, configuration in enumerate(sampler.sampler_states):
        wanted = [*(windows[j] for j in np.flatnonzero(is_neighbor[k])), *ends]
        expected = [reduced_potential(state, configuration) for state in wanted]
        found = [*sampled[k, is_neighbor[k] != 0], *unsampled[k]]
        assert len(found) > 1 and found == pytest.approx(expected, abs=REDUCED_TOLERANCE)


def velocities_in(sampler):
    return np.array([plain(state.velocities) for state in sampler.sampler_states])


def test_exchange_follows_stock(witness, monkeypatch, tmp_path, contexts):
    """With no friction there is no noise."""
    samplers = []
    for switch in "10":
        monkeypatch.setenv("CLUSTERPAIR_BATCH", switch)
        samplers.append(
            create_sampler(tmp_path / switch, contexts, move=langevin(collision_rate=0 / unit.picosecond))
        )
        samplers[-1].run(3)
    assert witness.batches == 3 * [(3, STEPS)] and witness.energy_calls == 4
    assert witness.lines() == [f"Rotating {TOGETHER}"]
    ours, stock = samplers
    assert np.abs(positions_in(ours) - positions_in(stock)).max() < 1e-5
    assert np.abs(velocities_in(ours) - velocities_in(stock)).max() < 3e-4
    assert np.abs(np.diff(velocities_in(stock), axis=0)).max() > 2e-3
    for first, second in zip(ours.sampler_states, stock.sampler_states, strict=True):
        assert plain(first.total_energy) == pytest.approx(plain(second.total_energy), abs=ENERGY_TOLERANCE)
    found, expected = (np.array(each._reporter.read_energies()[0]) for each in samplers)
    assert found == pytest.approx(expected, abs=REDUCED_TOLERANCE)


def test_pressures_locality_unsampled_states_and_a_restart(witness, tmp_path):
    """With a cache for the steps and one for the energies, as OpenFE has."""
    windows = [window(value, 300 * value, value * 100 * unit.bar) for value in LAMBDAS]
    ends = [window(0.5, pressure=1 * unit.bar), window(1, pressure=1 * unit.bar, system=other_system())]
    caches = cache.ContextCache(opencl()), cache.ContextCache(opencl())
    options = {"locality": 1, "replica_mixing_scheme": "swap-neighbors"}
    sampler = create_sampler(tmp_path, None, windows=windows, unsampled=ends, **options)
    sampler.sampler_context_cache, sampler.energy_context_cache = caches
    sampler.run(1)
    before = positions_in(sampler)
    sampler._reporter.close()
    sampler = Rotating.from_storage(str(tmp_path / "run.nc"))
    assert np.abs(positions_in(sampler) - before).max() < 1e-6
    sampler.sampler_context_cache, sampler.energy_context_cache = caches
    sampler.run(1)
    assert sampler.iteration == 2 and witness.batches == 2 * [(3, STEPS)] and witness.energy_calls == 3 * 3
    assert_stored_energies_are_right(sampler)

    context, _ = caches[0].get_context(windows[0])
    references = [weakref.ref(context), weakref.ref(common.replicas_of(sampler, context, 3))]
    del context
    caches[0].empty()
    assert [reference() for reference in references] == [None, None]


def test_incompatible_systems(witness, tmp_path, contexts):
    windows = [window(1), window(0.9, system=other_system()), window(0.8)]
    sampler = create_sampler(tmp_path, contexts, multistate.MultiStateSampler, windows=windows)
    sampler.run(1)
    assert witness.batches == [(2, STEPS)]
    assert witness.lines() == [
        f"MultiStateSampler {TOGETHER}",
        "MultiStateSampler steps a replica alone, because no other has its System and its number of steps",
    ]
    assert all(have_moved(sampler))
    assert_stored_energies_are_right(sampler)


def test_splitting_move_with_new_velocities(witness, tmp_path, contexts):
    move = mcmc.LangevinSplittingDynamicsMove(n_steps=STEPS, reassign_velocities=True)
    windows = [window(1, temperature) for temperature in (30, 300, 3000)]
    sampler = create_sampler(tmp_path, contexts, multistate.MultiStateSampler, move, windows)
    sampler.equilibrate(1)
    assert witness.batches == [(3, STEPS)]
    for state, configuration in zip(windows, sampler.sampler_states, strict=True):
        thermal = 1.5 * configuration.n_particles * plain(state.kT)
        assert plain(configuration.kinetic_energy) == pytest.approx(thermal, rel=0.3)


def test_sams_with_one_replica(witness, tmp_path, contexts):
    sampler = create_sampler(tmp_path, contexts, multistate.SAMSSampler, count=1)
    sampler.run(2)
    assert witness.batches == [] and witness.energy_calls == 3
    assert witness.lines() == ["SAMSSampler gets its energies in one call"]
    assert_stored_energies_are_right(sampler)


def test_rank_takes_only_its_share(witness, monkeypatch, tmp_path, contexts):
    sampler = create_sampler(
        tmp_path, contexts, count=4, windows=[window(value) for value in (*LAMBDAS, 0.7)]
    )
    second = types.SimpleNamespace(
        rank=1, size=2, allgather=lambda own: [own, own], gather=lambda *_, root: None
    )
    with monkeypatch.context() as patch:
        patch.setattr("mpiplus.mpiplus._simulated_mpicomm", second)
        patch.setattr("mpiplus.mpiplus.get_mpicomm._mpicomm", None)  # which mpiplus overwrites
        sampler._propagate_replicas()
        sampler._compute_energies()
    assert witness.batches == [(2, STEPS)] and witness.energy_calls == 1
    assert (
        have_moved(sampler) == sampler._energy_thermodynamic_states.all(axis=1).tolist() == 2 * [False, True]
    )
    expected = [
        reduced_potential(state, sampler.sampler_states[3]) for state in sampler._thermodynamic_states
    ]
    assert sampler._energy_thermodynamic_states[3] == pytest.approx(expected, abs=REDUCED_TOLERANCE)


@pytest.mark.parametrize("restarts", [0, 2])
def test_failure_in_a_batch_counts_as_the_first_attempt(witness, monkeypatch, tmp_path, contexts, restarts):
    spoiled, load = [], common.Replicas.load

    def load_with_nan(replicas, k, stepping=True):
        if stepping and k == 1:
            spoiled.append(k)
            context, _ = contexts.get_context(window(0.9), openmm.LangevinMiddleIntegrator(300, 10, 0.001))
            context.setVelocities(np.full((context.getSystem().getNumParticles(), 3), np.nan))
        load(replicas, k, stepping)

    monkeypatch.setattr(common.Replicas, "load", load_with_nan)
    move = langevin(n_restart_attempts=restarts)
    sampler = create_sampler(tmp_path, contexts, multistate.MultiStateSampler, move)
    if restarts:
        with pytest.warns(UserWarning, match="(?i)nan|finite|blew"):
            sampler.run(1)
        assert_stored_energies_are_right(sampler)
    else:
        with pytest.warns(UserWarning), pytest.raises(multistate.SimulationNaNError, match="replica 1 at"):
            sampler.run(1)
        saved = (tmp_path / "nan-error-logs/iteration1-replica1-state1-state.xml").read_text()
        positions = plain(openmm.XmlSerializer.deserialize(saved).getPositions(asNumpy=True))
        assert np.abs(positions - alchemical_sample()[1]).max() < 1e-6
    assert spoiled == [1] and have_moved(sampler) == [True, restarts > 0, True]


class OwnSampler(multistate.MultiStateSampler):
    def _propagate_replica(self, replica_id):
        return super()._propagate_replica(replica_id)


class OwnMove(mcmc.LangevinDynamicsMove):
    def _after_integration(self, context, thermodynamic_state):
        self.statistics = {"runs": getattr(self, "statistics", {"runs": 0})["runs"] + 1}


class OwnState(alchemy.AlchemicalState):
    def apply_to_context(self, context):
        super().apply_to_context(context)


@pytest.mark.parametrize(
    "reason",
    [
        "OwnSampler._propagate_replica is overridden",
        "OwnMove._after_integration is overridden",
        "OwnState.apply_to_context is overridden",
        "a SequenceMove is not a plain Langevin move",
        "ClusterPair is tested with openmmtools 0.25 and 0.26, and this is 0.27.0",
    ],
)
def test_one_by_one_with_a_reason(witness, monkeypatch, tmp_path, contexts, reason):
    options = {"kind": OwnSampler if "OwnSampler" in reason else multistate.MultiStateSampler}
    if "Move" in reason:
        options["move"] = OwnMove(n_steps=STEPS) if "Own" in reason else mcmc.SequenceMove([langevin()])
    if "OwnState" in reason:
        whole = states.ThermodynamicState(alchemical_sample()[0], 300 * unit.kelvin)
        parts = [OwnState(lambda_electrostatics=value) for value in LAMBDAS]
        options["windows"] = [states.CompoundThermodynamicState(whole, [part]) for part in parts]
    if "0.27" in reason:
        monkeypatch.setattr(openmmtools, "__version__", "0.27.0")
    sampler = create_sampler(tmp_path, contexts, **options)
    sampler.run(2)
    assert witness.lines() == [f"{options['kind'].__name__} steps its replicas one by one, because {reason}"]
    assert witness.batches == []
    assert_stored_energies_are_right(sampler)
    if "OwnMove" in reason:
        assert [move.statistics for move in sampler._mcmc_moves] == 3 * [{"runs": 2}]
