"""Other libraries' samplers, used as any script uses them: their results and their whole wall time.

`exchange` is OpenMM's temperature replica exchange of alanine dipeptide in water. `leg` is the solvent leg of
methanol's hydration, with openmmtools. `report` compares two of their outputs, and needs no GPU.
"""

import argparse
import contextlib
import io
import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import app, unit

import clusterpair
from clusterpair._bench.engines import PLATFORMS, device_of
from thermodynamics import BOLTZMANN, format_difference, mean_and_error

DATA = Path(__file__).resolve().parents[1] / "examples/data"
TEMPERATURES = np.geomspace(300, 345, 12)  # K
LEG_TEMPERATURE = 298.15  # K
CHARGES = [1, 0.7, 0.35, 0, 0, 0, 0, 0, 0, 0, 0]
STERICS = [1, 1, 1, 1, 0.8, 0.6, 0.45, 0.33, 0.22, 0.11, 0]
STEP = 4 * unit.femtosecond
PRECISION = {"Precision": "mixed"}
KJ_PER_KCAL = 4.184

Output = dict[str, Any]
Results = dict[str, tuple[float, float]]


@contextlib.contextmanager
def timed(output: Output, part: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    output[f"seconds of {part}"] = time.perf_counter() - start


def solvate(solute: Any, force_field: app.ForceField, width: float) -> tuple[openmm.System, app.Modeller]:
    box = app.Modeller(solute.topology, solute.positions)
    box.addSolvent(force_field, boxSize=openmm.Vec3(width, width, width))
    options = {"hydrogenMass": 3 * unit.dalton, "switchDistance": 0.8}
    return force_field.createSystem(box.topology, app.PME, 0.9, app.HBonds, **options), box


def exchange(platform: openmm.Platform, arguments: argparse.Namespace, output: Output) -> None:
    with timed(output, "set-up"):
        from openmmtools.testsystems import AlanineDipeptideVacuum

        force_field = app.ForceField("amber14-all.xml", "amber14/tip3p.xml")
        system, box = solvate(AlanineDipeptideVacuum(), force_field, arguments.width)
        integrator = openmm.LangevinMiddleIntegrator(TEMPERATURES[0], 5, STEP)
        simulation = app.Simulation(box.topology, system, integrator, platform, PRECISION)
        simulation.context.setPositions(box.positions)
    with timed(output, "minimization"):
        simulation.minimizeEnergy(maxIterations=arguments.minimize)
    energies, assignments = [], []

    def record(sampler: Any) -> None:
        energies.append(sampler.replicaStateEnergy.value_in_unit(unit.kilojoule_per_mole))
        assignments.append(list(sampler.replicaStateIndex))

    with timed(output, "sampling"):
        simulation.context.setVelocitiesToTemperature(TEMPERATURES[0])
        ladder = [{"temperature": temperature * unit.kelvin} for temperature in TEMPERATURES]
        sampler = app.ReplicaExchangeSampler(ladder, simulation, arguments.steps)
        sampler.reporters.append(record)
        sampler.simulate(arguments.iterations)
    output.update(energies=energies, assignments=assignments, device=device_of(simulation.context))


def leg(platform: openmm.Platform, arguments: argparse.Namespace, output: Output) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        with timed(output, "set-up"):
            sampler, reporter = create_leg(platform, arguments, Path(scratch, "leg.nc"))
        with timed(output, "minimization"):
            sampler.minimize(max_iterations=arguments.minimize)
        with timed(output, "sampling"):
            sampler.run()
        context, _ = sampler.sampler_context_cache.get_context(reporter.read_thermodynamic_states()[0][0])
        output.update(
            energies=np.array(reporter.read_energies()[0][1:]),
            assignments=np.array(reporter.read_replica_thermodynamic_states()[1:]),
            device=device_of(context),
        )
        reporter.close()


def create_leg(platform: openmm.Platform, arguments: argparse.Namespace, storage: Path) -> tuple[Any, Any]:
    """With OpenFE's choice of move and of caches."""
    from openmmtools import alchemy, cache, mcmc, multistate, states

    methanol = app.PDBFile(str(DATA / "methanol.pdb"))
    force_field = app.ForceField(str(DATA / "methanol.xml"), "amber14/tip3p.xml")
    system, box = solvate(methanol, force_field, arguments.width)
    region = alchemy.AlchemicalRegion(range(methanol.topology.getNumAtoms()))
    system = alchemy.AbsoluteAlchemicalFactory().create_alchemical_system(system, region)
    windows = states.create_thermodynamic_state_protocol(
        system,
        {"lambda_electrostatics": CHARGES, "lambda_sterics": STERICS},
        {"temperature": LEG_TEMPERATURE * unit.kelvin, "pressure": 1 * unit.atmosphere},
        alchemy.AlchemicalState.from_system(system),
    )
    move = mcmc.LangevinDynamicsMove(STEP, 1 / unit.picosecond, arguments.steps, constraint_tolerance=1e-6)
    sampler = multistate.ReplicaExchangeSampler(
        mcmc_moves=move, number_of_iterations=arguments.iterations, online_analysis_interval=None
    )
    reporter = multistate.MultiStateReporter(str(storage))
    start = states.SamplerState(box.positions, box_vectors=system.getDefaultPeriodicBoxVectors())
    sampler.create(windows, start, reporter)
    sampler.energy_context_cache = cache.ContextCache(platform, PRECISION)
    sampler.sampler_context_cache = cache.ContextCache(platform, PRECISION)
    return sampler, reporter


def run(arguments: argparse.Namespace) -> None:
    output: Output = {"job": arguments.job.__name__, "engine": arguments.engine}
    with timed(output, "all"), contextlib.redirect_stderr(io.StringIO()) as messages:
        if arguments.engine == "clusterpair":
            clusterpair.enable()
        arguments.job(openmm.Platform.getPlatformByName(PLATFORMS[arguments.engine]), arguments, output)
    lines = messages.getvalue().splitlines()
    ours = [line for line in lines if line.startswith("ClusterPair: ")]
    together = ["ClusterPair: ReplicaExchangeSampler advances its replicas together."]
    np.savez_compressed(arguments.output, **output)
    print(*[line for line in lines if "ClusterPair" in line], describe_run(output), sep="\n")
    if ours != together * (arguments.engine == "clusterpair") or not np.isfinite(output["energies"]).all():
        raise SystemExit("This is not the run that was asked for, or an energy is not finite.")


def describe_run(output: Output) -> str:
    times = ", ".join(f"{key} {output[key]:.1f}" for key in output if key.startswith("seconds"))
    return f"{output['engine']} on {output['device']}, {len(output['energies'])} iterations: {times}"


def over_blocks(series: NDArray[np.float64], blocks: int) -> tuple[float, float]:
    return mean_and_error([block.mean() for block in np.array_split(series, blocks)])


def exchange_results(energies: NDArray[np.float64], blocks: int) -> Results:
    own = energies.diagonal(axis1=1, axis2=2).T
    series = {f"energy at {t:.1f} K (kJ/mol)": each for t, each in zip(TEMPERATURES, own, strict=True)}
    gains = np.diff(1 / (BOLTZMANN * TEMPERATURES))[:, None] * np.diff(own, axis=0)
    acceptance = np.exp(np.minimum(gains, 0))
    for (low, high), each in zip(pairwise(TEMPERATURES), acceptance, strict=True):
        series[f"acceptance, {low:.1f} and {high:.1f} K"] = each
    series["energy, mean of all temperatures (kJ/mol)"] = own.mean(axis=0)
    series["acceptance, mean of all neighbors"] = acceptance.mean(axis=0)
    return {name: over_blocks(values, blocks) for name, values in series.items()}


def leg_results(energies: NDArray[np.float64]) -> Results:
    """MBAR's error holds for independent samples, so it is scaled by their statistical inefficiency."""
    import pymbar

    count, windows, _ = energies.shape
    work = np.diagonal(np.diff(energies), axis1=1, axis2=2).sum(axis=1)  # of each state toward the next
    inefficiency = pymbar.timeseries.statistical_inefficiency(work)
    mbar = pymbar.MBAR(energies.transpose(2, 1, 0).reshape(windows, -1), np.full(windows, count))
    found, kt = mbar.compute_free_energy_differences(), BOLTZMANN * LEG_TEMPERATURE / KJ_PER_KCAL
    error = kt * found["dDelta_f"][-1, 0] * np.sqrt(inefficiency)
    return {"free energy of coupling (kcal/mol)": (kt * found["Delta_f"][-1, 0], error)}


def report(arguments: argparse.Namespace) -> None:
    results = []
    for path in arguments.outputs:
        output = dict(np.load(path))
        print(describe_run(output))
        first = round(arguments.discard * len(output["energies"]))
        assignments = output["assignments"][first:]
        by_state = np.take_along_axis(output["energies"][first:], assignments.argsort()[..., None], axis=1)
        found = (
            leg_results(by_state) if output["job"] == "leg" else exchange_results(by_state, arguments.blocks)
        )
        moved = (np.diff(assignments, axis=0) != 0).mean(axis=1)
        results.append(found | {"replicas that change state": over_blocks(moved, arguments.blocks)})
    for name in results[0]:
        pair = [each[name] for each in results]
        cells = [f"{mean:.6g} +- {error:.2g}" for mean, error in pair]
        print(f"  {name}: {'; '.join(cells)}; {format_difference(*pair)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for job, iterations, steps in (exchange, 120, 250), (leg, 50, 500):
        command = commands.add_parser(job.__name__)
        command.set_defaults(command=run, job=job)
        command.add_argument("output", type=Path, help="an .npz file")
        command.add_argument("--engine", choices=PLATFORMS, default="clusterpair")
        command.add_argument("--iterations", type=int, default=iterations)
        command.add_argument("--steps", type=int, default=steps, help="in an iteration")
        command.add_argument("--minimize", type=int, default=200, help="iterations at most")
        command.add_argument("--width", type=float, default=3.0, help="of the box, in nm")
    command = commands.add_parser("report")
    command.set_defaults(command=report)
    command.add_argument("outputs", type=Path, nargs=2)
    command.add_argument("--discard", type=float, default=0.15, help="the first part of each run")
    command.add_argument("--blocks", type=int, default=10, help="each should outlast a quantity's memory")
    arguments = parser.parse_args()
    arguments.command(arguments)


if __name__ == "__main__":
    main()
