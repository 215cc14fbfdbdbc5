"""openmmtools' test systems against stock, and its replica exchange under MPI."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import openmm
import pytest

import clusterpair
from host_support import STOCK_TOLERANCE, assert_results_agree, stock_context
from support import engine_context, evaluate, plain

openmmtools = pytest.importorskip("openmmtools")

EXAMPLE = Path(__file__).parents[2] / "examples" / "replica_exchange.py"


def contexts_for(system, positions):
    """Stock keeps every force as openmmtools made it, and both get the same mesh."""
    original = openmm.XmlSerializer.clone(system)
    clusterpair.accelerate(system)
    ours = engine_context(system, positions)
    ((force, twin),) = zip(nonbonded_forces(system), nonbonded_forces(original), strict=True)
    if force.getNonbondedMethod() != force.PME:
        return ours, stock_context(original, positions)
    mesh = force.getPMEParametersInContext(ours)
    for each in force, twin:
        each.setPMEParameters(*mesh)
    ours.reinitialize(preserveState=True)
    # In single precision, stock's energy with PME varies by 1e-5 from run to run.
    return ours, stock_context(original, positions, "double")


def nonbonded_forces(system):
    return [force for force in system.getForces() if isinstance(force, openmm.NonbondedForce)]


@pytest.mark.parametrize(
    "name",
    [
        "AlanineDipeptideExplicit",
        "AlanineDipeptideImplicit",
        "LennardJonesFluid",
        pytest.param("FourSiteWaterBox", marks=pytest.mark.exhaustive),
        pytest.param("HostGuestExplicit", marks=pytest.mark.exhaustive),
        pytest.param("LysozymeImplicit", marks=pytest.mark.exhaustive),
    ],
)
def test_system_matches_stock(name):
    sample = getattr(openmmtools.testsystems, name)()
    assert_results_agree(*map(evaluate, contexts_for(sample.system, sample.positions)))


@pytest.mark.parametrize("treatment", ["exact", pytest.param("direct-space", marks=pytest.mark.exhaustive)])
def test_alchemical_system_matches_stock_at_every_lambda(treatment):
    alchemy = openmmtools.alchemy
    sample = openmmtools.testsystems.AlanineDipeptideExplicit()
    factory = alchemy.AbsoluteAlchemicalFactory(
        alchemical_pme_treatment=treatment, disable_alchemical_dispersion_correction=True
    )
    system = factory.create_alchemical_system(sample.system, alchemy.AlchemicalRegion(range(22)))
    state = alchemy.AlchemicalState.from_system(system)
    contexts = contexts_for(system, sample.positions)
    energies = []
    for state.lambda_electrostatics, state.lambda_sterics in (1, 1), (0.5, 1), (0, 0.5), (0, 0):
        for context in contexts:
            state.apply_to_context(context)
        ours, stock = map(evaluate, contexts)
        assert_results_agree(ours, stock)
        energies.append((ours.energy, stock.energy))
    ours, stock = np.diff(energies, axis=0).T
    assert np.abs(stock).min() > 5 and np.abs(ours - stock).max() < 0.05  # kJ/mol: what free energies rest on


# Runs a script with rank 1 slow to reach the storage, as on a busy machine.
WITH_A_LATE_RANK = """
import runpy, sys, time
from mpi4py import MPI
from openmmtools.multistate import ParallelTemperingSampler

from_storage = ParallelTemperingSampler.from_storage
def late_from_storage(reporter):
    time.sleep(2 * MPI.COMM_WORLD.rank)
    return from_storage(reporter)
ParallelTemperingSampler.from_storage = late_from_storage
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def launch_example(directory, *options, launcher=()):
    command = [shutil.which("mpiexec"), "-n", "2", sys.executable, *launcher, EXAMPLE, directory, *options]
    return subprocess.run(
        [*command, "--precision", "single"], capture_output=True, text=True, timeout=300, check=False
    )


def run_example(directory, *options, launcher=()):
    result = launch_example(directory, *options, launcher=launcher)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stderr.count("ClusterPair: ParallelTemperingSampler advances its replicas together") == 2
    return re.findall(
        r"Rank (\d): iterations (\d) to (\d), with (\w+) on [^,\n]*$", result.stdout, re.MULTILINE
    )


def read_storage(directory):
    """The reduced energies of each iteration, replica and state, and the last iteration's states."""
    reporter = openmmtools.multistate.MultiStateReporter(str(directory / "replicas.nc"), open_mode="r")
    try:
        last = reporter.read_last_iteration()
        energies = np.array(reporter.read_energies()[0])
        return energies, reporter.read_thermodynamic_states()[0], reporter.read_sampler_states(last)
    finally:
        reporter.close()


def test_replica_exchange_on_two_ranks_stops_and_resumes(tmp_path):
    settings = ["--replicas", "4", "--iterations", "4", "--steps", "5"]
    assert run_example(tmp_path, *settings, "--stop-after", "2") == [
        (rank, "0", "2", "clusterpair") for rank in "01"
    ]
    before, _, _ = read_storage(tmp_path)
    resumed = run_example(tmp_path, launcher=["-c", WITH_A_LATE_RANK])
    assert resumed == [(rank, "2", "4", "clusterpair") for rank in "01"]
    energies, thermodynamic_states, replicas = read_storage(tmp_path)
    assert len(before) == 3 and len(energies) == 5 and np.array_equal(energies[:3], before)
    assert len(np.unique(energies[1:, :, 0])) == 16

    system = thermodynamic_states[0].get_system(remove_thermostat=True)
    for replica, stored in zip(replicas, energies[-1], strict=True):
        _, stock = contexts_for(openmm.XmlSerializer.clone(system), replica.positions)
        expected = [evaluate(stock).energy / plain(state.kT) for state in thermodynamic_states]
        assert stored == pytest.approx(expected, rel=STOCK_TOLERANCE)


def test_replica_exchange_ends_when_its_storage_is_incomplete(tmp_path):
    (tmp_path / "replicas.nc").touch()
    result = launch_example(tmp_path)
    assert result.returncode != 0 and "Storage file" in result.stderr
