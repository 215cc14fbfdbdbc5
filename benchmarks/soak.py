"""A long run under a barostat. `run` logs one engine as it goes, and `report` compares the logs."""

import argparse
import json
import mmap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import openmm
from openmm import unit

import clusterpair
import systems
from clusterpair._bench import engines
from clusterpair._bench.systems import Positions
from rearrange import nonbonded_force_of
from thermodynamics import BOLTZMANN, degrees_of_freedom, format_difference, mean_and_error, plain

STEP_PS = 0.004
BLOCKS = 8
GRAMS_PER_ML = 1e21 / unit.AVOGADRO_CONSTANT_NA.value_in_unit(unit.mole**-1)  # in a dalton per cubic nm


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6


def stock_twin(context: openmm.Context, system: openmm.System, positions: Positions) -> openmm.Context:
    """OpenMM's own kernels on their usual mesh, so that the forces differ only by the meshes' errors."""
    twin = openmm.XmlSerializer.clone(system)
    force = nonbonded_force_of(context.getSystem())
    if force.getNonbondedMethod() in (force.PME, force.LJPME):
        nonbonded_force_of(twin).setPMEParameters(*force.getPMEParametersInContext(context))
    return engines.create_context(
        "opencl", twin, positions, openmm.VerletIntegrator(1), {"Precision": "mixed"}
    )


def force_difference(context: openmm.Context, twin: openmm.Context) -> float:
    # Whole molecules inside the box, which single precision rounds no worse than the run's own copy.
    twin.setState(context.getState(positions=True, enforcePeriodicBox=True))
    return engines.relative_difference(engines.forces_of(context), engines.forces_of(twin))


def simulate(arguments: argparse.Namespace) -> Iterator[dict[str, Any]]:
    system, positions = systems.load(arguments.directory, arguments.name)
    variant = openmm.XmlSerializer.clone(system)
    variant.addForce(openmm.MonteCarloBarostat(1, engines.TEMPERATURE))
    integrator = openmm.LangevinMiddleIntegrator(engines.TEMPERATURE, 1, STEP_PS)
    context = engines.create_context(arguments.engine, variant, positions, integrator, {"Precision": "mixed"})
    context.setVelocitiesToTemperature(engines.TEMPERATURE)
    twin = stock_twin(context, system, positions) if arguments.engine == "clusterpair" else None
    mass = sum(plain(system.getParticleMass(atom)) for atom in range(len(positions)))
    freedom = degrees_of_freedom(system)
    for index in range(arguments.steps // arguments.interval):
        integrator.step(arguments.interval)
        state = context.getState(energy=True)
        record = {
            "engine": arguments.engine,
            "device": engines.device_of(context),
            "step": state.getStepCount(),
            "density": GRAMS_PER_ML * mass / plain(state.getPeriodicBoxVolume()),
            "temperature": 2 * plain(state.getKineticEnergy()) / (freedom * BOLTZMANN),
            "freedom": freedom,
            "potential": plain(state.getPotentialEnergy()),
            "host_mb": resident_megabytes(),
        }
        if twin is not None:
            record["engine_mb"] = clusterpair.describe(context)[0]["device_bytes"] / 1e6
            if index % arguments.compare_every == 0:
                record["force_difference"] = force_difference(context, twin)
        yield record


def run(arguments: argparse.Namespace) -> None:
    with arguments.log.open("w") as log:
        for record in simulate(arguments):
            print(json.dumps(record), file=log, flush=True)


def series_of(records: list[dict[str, Any]]) -> Iterator[tuple[str, Any, str]]:
    """Each quantity to average, with its units."""
    for key, units in [("density", "g/mL"), ("temperature", "K"), ("potential", "kJ/mol")]:
        yield key, [record[key] for record in records], units
    # The canonical kinetic energy has a gamma distribution of this shape.
    shape = records[0]["freedom"] / 2
    kinetic = np.array([record["temperature"] for record in records])
    scores = (kinetic / kinetic.mean() - 1) * np.sqrt(shape)
    yield "kinetic variance", scores**2, "of the canonical one"
    yield "kinetic skewness", scores**3 - 3 * scores, f"(canonical: {2 / np.sqrt(shape):.3f})"


def report(arguments: argparse.Namespace) -> None:
    first: dict[str, tuple[float, float]] = {}
    for path in arguments.logs:
        records = [json.loads(line) for line in path.read_text().splitlines()]
        settled = [record for record in records if record["step"] > arguments.discard]
        if len(settled) < BLOCKS:
            raise SystemExit(f"{path} has fewer than {BLOCKS} records after step {arguments.discard}.")
        print(f"{records[0]['engine']} on {records[0]['device']}, {records[-1]['step']} steps")
        for key, series, units in series_of(settled):
            blocks = np.array_split(series, BLOCKS)
            value = mean_and_error([block.mean() for block in blocks])
            comparison = f"; difference {format_difference(first[key], value)}" if key in first else ""
            print(f"  {key}: {value[0]:.6g} +- {value[1]:.2g} {units}{comparison}")
            first.setdefault(key, value)
        for key in sorted({"host_mb", "engine_mb"} & settled[0].keys()):
            quarters = np.array_split([record[key] for record in settled], 4)
            print(f"  {key}, peak of each quarter:", *(f"{quarter.max():.1f}" for quarter in quarters))
        if differences := [record["force_difference"] for record in records if "force_difference" in record]:
            print(
                f"  force difference from OpenMM's: at most {np.max(differences):.1e} in {len(differences)}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    runner = commands.add_parser("run")
    runner.set_defaults(command=run)
    runner.add_argument("directory", type=Path, help="where systems.py stores its systems")
    runner.add_argument("log", type=Path)
    runner.add_argument("--name", default="dhfr")
    runner.add_argument("--engine", choices=engines.PLATFORMS, default="clusterpair")
    runner.add_argument("--steps", type=int, default=1_000_000)
    runner.add_argument("--interval", type=int, default=500, help="steps between records")
    runner.add_argument("--compare-every", type=int, default=20, help="records between force comparisons")
    reporter = commands.add_parser("report")
    reporter.set_defaults(command=report)
    reporter.add_argument("logs", nargs="+", type=Path)
    reporter.add_argument("--discard", type=int, default=20000, help="steps of equilibration")
    arguments = parser.parse_args()
    arguments.command(arguments)


if __name__ == "__main__":
    main()
