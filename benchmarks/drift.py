"""Energy drift at constant energy, in kT per ns and degree of freedom, from independent runs."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import openmm

import systems
from clusterpair._bench import engines
from rearrange import nonbonded_force_of
from thermodynamics import BOLTZMANN, degrees_of_freedom, format_difference, mean_and_error, plain

ENERGIES_PER_RUN = 200
TIGHT_TOLERANCE = 1e-11
SETTLING_STEPS = 3  # the velocities remember a length's miss for two steps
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


def thermalize(context: openmm.Context, seed: int, steps: int) -> None:
    integrator = context.getIntegrator()
    integrator.setCurrentIntegrator(THERMOSTAT)
    context.setVelocitiesToTemperature(engines.TEMPERATURE, seed)
    integrator.step(steps)
    integrator.setCurrentIntegrator(VERLET)


def total_energy(context: openmm.Context) -> float:
    state = context.getState(energy=True)
    return plain(state.getPotentialEnergy() + state.getKineticEnergy())


def measure_slopes(context: openmm.Context, arguments: argparse.Namespace) -> Iterator[float]:
    """Of the total energy, in kJ/mol/ns, each after a thermostat has prepared a new state."""
    interval = max(1, arguments.steps // ENERGIES_PER_RUN)
    for run in range(arguments.runs):
        thermalize(context, 1 + run, arguments.warm_up)
        times, energies = [], []
        for _ in range(arguments.steps // interval):
            context.getIntegrator().step(interval)
            times.append(plain(context.getTime()) / 1000)
            energies.append(total_energy(context))
        yield float(np.polyfit(times, energies, 1)[0])


def measure_paired(context: openmm.Context, arguments: argparse.Namespace) -> Iterator[float]:
    """What the constraint tolerance adds, in kJ/mol/ns.

    Each run is made twice, the second time with tight constraints. While the two stay close, the energy's
    fluctuation is the same in both, and cancels.
    """
    integrator = context.getIntegrator()
    thermalize(context, 1, arguments.warm_up)
    for _ in range(arguments.runs):
        start = context.getState(positions=True, velocities=True)
        energies = []
        for tolerance in (arguments.constraint_tolerance, TIGHT_TOLERANCE):
            context.setState(start)
            integrator.setConstraintTolerance(tolerance)
            integrator.step(arguments.steps)
            integrator.setConstraintTolerance(TIGHT_TOLERANCE)
            integrator.step(SETTLING_STEPS)
            energies.append(total_energy(context))
        yield (energies[0] - energies[1]) / (arguments.steps * arguments.step_fs * 1e-6)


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
    parser.add_argument(
        "--paired", action="store_true", help="only the tolerance's share: use 40 steps, in double precision"
    )
    parser.add_argument("--openmm-mesh", action="store_true", help="gives the engine OpenMM's Coulomb mesh")
    arguments = parser.parse_args()
    system, positions = systems.load(arguments.directory, arguments.name)
    for index in reversed(range(system.getNumForces())):
        if isinstance(system.getForce(index), openmm.CMMotionRemover):  # it takes energy away
            system.removeForce(index)
    scale = BOLTZMANN * engines.TEMPERATURE * degrees_of_freedom(system)
    measure = measure_paired if arguments.paired else measure_slopes
    drifts = {}
    for engine in arguments.engines:
        properties = {"Precision": arguments.precision}
        context = engines.create_context(engine, system, positions, create_integrator(arguments), properties)
        if arguments.openmm_mesh:
            force = nonbonded_force_of(system)
            force.setPMEParameters(*force.getPMEParametersInContext(context))
            context = engines.create_context(
                engine, system, positions, create_integrator(arguments), properties
            )
        runs = [drift / scale for drift in measure(context, arguments)]
        mean, error = drifts[engine] = mean_and_error(runs)
        print(f"{engine} on {engines.device_of(context)}: {mean:.2e} +- {error:.1e} kT/ns/dof")
        print("  runs:", *(f"{run:.2e}" for run in runs), flush=True)
    first, *others = drifts
    for engine in others:
        print(f"{engine} - {first}: {format_difference(drifts[first], drifts[engine])}")


if __name__ == "__main__":
    main()
