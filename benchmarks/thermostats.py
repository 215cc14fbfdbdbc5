"""Temperatures, energies and densities of water under each thermostat, with errors from blocks of a run."""

import argparse
import multiprocessing
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openmm
from openmm import app, unit

import clusterpair
from clusterpair._bench import engines
from clusterpair._bench.engines import TEMPERATURE
from clusterpair._bench.systems import in_nanometers
from rearrange import Sample
from thermodynamics import BOLTZMANN, degrees_of_freedom, format_difference, mean_and_error, plain

DRUDE_TEMPERATURE = 1  # K
SAMPLE_INTERVAL = 50  # steps
GRAMS_PER_ML = 1.66053907e-3  # in a dalton per cubic nanometer
PRECISION = {"Precision": "mixed"}
CONSERVED = "drift of the conserved energy (kT/ns/dof)"

Results = dict[str, tuple[float, float]]


def nose_hoover() -> openmm.Integrator:
    return openmm.NoseHooverIntegrator(TEMPERATURE, 10, 0.002)


@dataclass(frozen=True)
class Case:
    water: str
    create_integrator: Callable[[], openmm.Integrator]
    has_barostat: bool = False
    has_collisions: bool = False
    length: int = 1  # a factor for all counts of steps, so that a block lasts 4 ps or more


CASES = {
    "brownian": Case("tip3p", lambda: openmm.BrownianIntegrator(TEMPERATURE, 200, 0.0002), length=10),
    "andersen": Case("tip3p", lambda: openmm.VerletIntegrator(0.002), has_collisions=True),
    "nose-hoover": Case("tip3p", nose_hoover),
    "nose-hoover-npt": Case("tip3p", nose_hoover, has_barostat=True),
    "opc-npt": Case("opc", nose_hoover, has_barostat=True),
    "drude-npt": Case(
        "swm4ndp",
        lambda: openmm.DrudeLangevinIntegrator(TEMPERATURE, 5, DRUDE_TEMPERATURE, 20, 0.001),
        has_barostat=True,
        length=3,
    ),
    "drude-nose-hoover": Case(
        "swm4ndp",
        lambda: openmm.DrudeNoseHooverIntegrator(TEMPERATURE, 10, DRUDE_TEMPERATURE, 100, 0.001),
        length=2,
    ),
}


def build(case: Case) -> Sample:
    """OpenMM's box of 895 molecules, with the water model's own extra particles."""
    stored = app.PDBFile(str(Path(app.__file__).parent / "data/tip3p.pdb"))
    force_field, box = app.ForceField(f"{case.water}.xml"), app.Modeller(stored.topology, stored.positions)
    box.addExtraParticles(force_field)
    system = force_field.createSystem(box.topology, app.PME, 0.9)
    if case.has_barostat:
        system.addForce(openmm.MonteCarloBarostat(1, TEMPERATURE, 10))
    if case.has_collisions:
        system.addForce(openmm.AndersenThermostat(TEMPERATURE, 10))
    return system, in_nanometers(box.positions)


def settle_drude_particles(engine: str, context: openmm.Context) -> None:
    """They start on their parents, and the heat of their fall would upset a chain at 1 K."""
    integrator = openmm.DrudeLangevinIntegrator(TEMPERATURE, 50, DRUDE_TEMPERATURE, 500, 0.001)
    state = context.getState(positions=True, velocities=True)
    positions = in_nanometers(state.getPositions())
    other = engines.create_context(engine, context.getSystem(), positions, integrator, PRECISION)
    other.setState(state)
    integrator.step(SAMPLE_INTERVAL * 4)
    context.setState(other.getState(positions=True, velocities=True))


def observe(context: openmm.Context, case: Case, degrees: int, mass: float) -> dict[str, float]:
    integrator, state = context.getIntegrator(), context.getState(energy=True)
    potential, kinetic = plain(state.getPotentialEnergy()), plain(state.getKineticEnergy())
    values = {"temperature (K)": 2 * kinetic / (degrees * BOLTZMANN), "potential energy (kJ/mol)": potential}
    if isinstance(integrator, openmm.BrownianIntegrator):  # its velocities are displacements over the step
        values["temperature (K)"] *= plain(integrator.getFriction()) * plain(integrator.getStepSize()) / 2
    if hasattr(integrator, "computeDrudeTemperature"):
        values["temperature (K)"] = plain(integrator.computeSystemTemperature())
        values["Drude temperature (K)"] = plain(integrator.computeDrudeTemperature())
    if case.has_barostat:
        values["density (g/mL)"] = GRAMS_PER_ML * mass / plain(state.getPeriodicBoxVolume())
    elif hasattr(integrator, "computeHeatBathEnergy"):
        if isinstance(integrator, openmm.DrudeNoseHooverIntegrator):
            kinetic = plain(unit.Quantity(integrator.computeTotalKineticEnergy()))  # it may lack a unit
        total = potential + kinetic + plain(integrator.computeHeatBathEnergy())
        values[CONSERVED] = total / (degrees * BOLTZMANN * TEMPERATURE)
    return values


def measure(name: str, engine: str, arguments: argparse.Namespace) -> tuple[str, Results]:
    case = CASES[name]
    system, positions = build(case)
    integrator = case.create_integrator()
    context = engines.create_context(engine, system, positions, integrator, PRECISION)
    for entry in clusterpair.describe(context, everything=True) if engine == "clusterpair" else []:
        if entry["engine"] != engine:
            raise SystemExit(f"{entry['kind']} would be OpenMM's: {entry['reason']}.")
    context.applyConstraints(1e-8)
    context.setVelocitiesToTemperature(TEMPERATURE)
    if isinstance(integrator, openmm.DrudeNoseHooverIntegrator):
        settle_drude_particles(engine, context)
    integrator.step(case.length * arguments.warm_up)
    degrees = degrees_of_freedom(system)
    mass = sum(plain(system.getParticleMass(i)) for i in range(system.getNumParticles()))
    samples_in_block = max(1, arguments.steps // (SAMPLE_INTERVAL * arguments.blocks))
    series = defaultdict(list)
    for _ in range(arguments.blocks * samples_in_block):
        integrator.step(case.length * SAMPLE_INTERVAL)
        for quantity, value in observe(context, case, degrees, mass).items():
            series[quantity].append(value)
    means = {key: np.reshape(values, (arguments.blocks, -1)).mean(axis=1) for key, values in series.items()}
    if CONSERVED in means:
        block_ns = case.length * samples_in_block * SAMPLE_INTERVAL * plain(integrator.getStepSize()) / 1000
        means[CONSERVED] = np.diff(means[CONSERVED]) / block_ns
    return engines.device_of(context), {key: mean_and_error(list(blocks)) for key, blocks in means.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--engines", nargs="+", choices=engines.PLATFORMS, default=["cuda", "clusterpair"])
    parser.add_argument("--steps", type=int, default=12000)
    parser.add_argument("--warm-up", type=int, default=3000, help="steps before those")
    parser.add_argument("--blocks", type=int, default=6, help="each should outlast a quantity's memory")
    parser.add_argument("--processes", type=int, default=7)
    arguments = parser.parse_args()
    if arguments.blocks < 3:
        parser.error("an error bar for the drift needs three blocks")
    with ProcessPoolExecutor(arguments.processes, multiprocessing.get_context("spawn")) as pool:
        runs = {
            name: [pool.submit(measure, name, engine, arguments) for engine in arguments.engines]
            for name in arguments.cases
        }
        for name, futures in runs.items():
            devices, results = zip(*(future.result() for future in futures), strict=True)
            print(f"{name} on {devices[-1]}")
            for quantity, first in results[0].items():
                cells = [
                    f"{engine} {result[quantity][0]:.6g} +- {result[quantity][1]:.2g}"
                    for engine, result in zip(arguments.engines, results, strict=True)
                ]
                cells += [format_difference(first, result[quantity]) for result in results[1:]]
                print(f"  {quantity}: {'; '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
