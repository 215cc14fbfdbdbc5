"""Energy drift at constant energy, in kT per ns and degree of freedom, from independent runs."""

import argparse
from pathlib import Path

import numpy as np
import openmm

import systems
from clusterpair._bench import engines
from thermodynamics import BOLTZMANN, degrees_of_freedom, format_difference, mean_and_error, plain

ENERGIES_PER_RUN = 200
THERMOSTAT, VERLET = range(2)


def create_integrator(arguments: argparse.Namespace) -> openmm.CompoundIntegrator:
    step = arguments.step_fs / 1000
    integrator = openmm.CompoundIntegrator()
    for member in (
        openmm.LangevinMiddleIntegrator(engines.TEMPERATURE, 10, step),
        openmm.VerletIntegrator(step),
    ):
        member.setConstraintTolerance(arguments.constraint_tolerance)
        integrator.addIntegrator(member)
    return integrator


def measure_slope(context: openmm.Context, seed: int, arguments: argparse.Namespace) -> float:
    """Of the total energy, in kJ/mol/ns, after a thermostat has prepared a new state."""
    integrator = context.getIntegrator()
    integrator.setCurrentIntegrator(THERMOSTAT)
    context.setVelocitiesToTemperature(engines.TEMPERATURE, seed)
    integrator.step(arguments.warm_up)
    integrator.setCurrentIntegrator(VERLET)
    interval = max(1, arguments.steps // ENERGIES_PER_RUN)
    times, energies = [], []
    for _ in range(arguments.steps // interval):
        integrator.step(interval)
        state = context.getState(energy=True)
        times.append(plain(state.getTime()) / 1000)
        energies.append(plain(state.getPotentialEnergy() + state.getKineticEnergy()))
    return float(np.polyfit(times, energies, 1)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("name", nargs="?", default="dhfr")
    parser.add_argument("--engines", nargs="+", choices=engines.PLATFORMS, default=["opencl", "clusterpair"])
    parser.add_argument("--precision", choices=["single", "mixed", "double"], default="mixed")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--steps", type=int, default=20000, help="in each run")
    parser.add_argument("--warm-up", type=int, default=1000, help="steps with a thermostat before each run")
    parser.add_argument("--step-fs", type=float, default=2)
    parser.add_argument("--constraint-tolerance", type=float, default=1e-8)
    arguments = parser.parse_args()
    system, positions = systems.load(arguments.directory, arguments.name)
    for index in reversed(range(system.getNumForces())):
        if isinstance(system.getForce(index), openmm.CMMotionRemover):  # it takes energy away
            system.removeForce(index)
    scale = BOLTZMANN * engines.TEMPERATURE * degrees_of_freedom(system)
    drifts = {}
    for engine in arguments.engines:
        context = engines.create_context(
            engine,
            engines.adapted_copy(system, engine),
            positions,
            create_integrator(arguments),
            {"Precision": arguments.precision},
        )
        runs = [measure_slope(context, 1 + run, arguments) / scale for run in range(arguments.runs)]
        mean, error = drifts[engine] = mean_and_error(runs)
        print(f"{engine} on {engines.device_of(context)}: {mean:.2e} +- {error:.1e} kT/ns/dof")
        print("  runs:", *(f"{run:.2e}" for run in runs), flush=True)
    first, *others = drifts
    for engine in others:
        print(f"{engine} - {first}: {format_difference(drifts[first], drifts[engine])}")


if __name__ == "__main__":
    main()
