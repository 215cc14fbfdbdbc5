"""Parallel tempering of alanine dipeptide in water, with openmmtools under MPI.

    mpiexec -n 2 python replica_exchange.py output

The same command resumes from what `output` holds, with any number of ranks. After `enable()`, each rank
advances its replicas together, so one rank for each card is enough.
"""

import argparse
from pathlib import Path

import mpiplus
import openmm
from mpi4py import MPI
from openmm import unit
from openmmtools import cache, mcmc, multistate, states, testsystems

import clusterpair


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("directory", type=Path)
    parser.add_argument("--stop-after", type=int, help="iterations in this job (default: all that are left)")
    parser.add_argument("--devices", type=int, default=1, help="on each machine; its ranks take them in turn")
    parser.add_argument("--platform-index", help="OpenCLPlatformIndex; needed with --devices")
    parser.add_argument("--precision", choices=["single", "mixed", "double"], default="mixed")
    new_run = parser.add_argument_group("settings of a new run")
    new_run.add_argument("--iterations", type=int, default=100)
    new_run.add_argument("--steps", type=int, default=500, help="between exchanges")
    new_run.add_argument("--replicas", type=int, default=4)
    arguments = parser.parse_args()
    if arguments.devices != 1 and arguments.platform_index is None:
        parser.error("--devices needs --platform-index; `python -m clusterpair check` lists the platforms")
    return arguments


def create_sampler(
    reporter: multistate.MultiStateReporter, arguments: argparse.Namespace
) -> multistate.ParallelTemperingSampler:
    alanine = testsystems.AlanineDipeptideExplicit()
    move = mcmc.LangevinDynamicsMove(timestep=2 * unit.femtosecond, n_steps=arguments.steps)
    sampler = multistate.ParallelTemperingSampler(
        mcmc_moves=move, number_of_iterations=arguments.iterations, online_analysis_interval=None
    )
    sampler.create(
        states.ThermodynamicState(alanine.system, 300 * unit.kelvin),
        states.SamplerState(alanine.positions, box_vectors=alanine.system.getDefaultPeriodicBoxVectors()),
        reporter,
        min_temperature=300 * unit.kelvin,
        max_temperature=(300 + 5 * (arguments.replicas - 1)) * unit.kelvin,
        n_temperatures=arguments.replicas,
    )
    return sampler


def resume_sampler(reporter: multistate.MultiStateReporter) -> multistate.ParallelTemperingSampler:
    """Rank 0 goes last, because it locks the file to write, and openmmtools does not wait for the readers."""
    world = MPI.COMM_WORLD
    if world.rank == 0:
        world.barrier()
    sampler = multistate.ParallelTemperingSampler.from_storage(reporter)
    if world.rank != 0:
        world.barrier()
    return sampler


def create_context_cache(arguments: argparse.Namespace) -> cache.ContextCache:
    properties = {"Precision": arguments.precision}
    if arguments.platform_index is not None:
        local_rank = MPI.COMM_WORLD.Split_type(MPI.COMM_TYPE_SHARED).Get_rank()
        properties["OpenCLPlatformIndex"] = arguments.platform_index
        properties["DeviceIndex"] = str(local_rank % arguments.devices)
    return cache.ContextCache(openmm.Platform.getPlatformByName("OpenCL"), properties)


def main() -> None:
    arguments = parse_arguments()
    clusterpair.enable()
    mpiplus.get_mpicomm()  # from here on, an error in one rank ends all ranks, which would otherwise wait
    world = MPI.COMM_WORLD
    arguments.directory.mkdir(parents=True, exist_ok=True)
    storage = arguments.directory / "replicas.nc"
    reporter = multistate.MultiStateReporter(str(storage), checkpoint_interval=1)
    if world.bcast(storage.exists()):  # one answer for all, because rank 0 is about to create the file
        sampler = resume_sampler(reporter)
    else:
        sampler = create_sampler(reporter, arguments)
    contexts = sampler.sampler_context_cache = sampler.energy_context_cache = create_context_cache(arguments)

    first = sampler.iteration
    sampler.run(arguments.stop_after)

    # openmmtools has no public way to the Contexts that it has used.
    used = [contexts._lru[key] for key in list(contexts._lru)]
    engines = {
        f"{each['engine']} on {each['device']}" for context in used for each in clusterpair.describe(context)
    }
    for rank, names in enumerate(world.gather(engines) or []):
        print(
            f"Rank {rank}: iterations {first} to {sampler.iteration}, with {', '.join(names) or 'no Context'}"
        )


if __name__ == "__main__":
    main()
