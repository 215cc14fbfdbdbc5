"""What derivatives by offsets, energies between groups and the pressure tensor cost."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openmm

import clusterpair
from clusterpair import ClusterPairForce
from clusterpair._bench import engines
from clusterpair._bench.systems import Positions
from systems import load

ROUNDS = 5


def compare(baseline: str, calls: int, **actions: Callable[[], object]) -> None:
    """The actions take turns, and each one's median round counts."""
    seconds: dict[str, list[float]] = {name: [] for name in actions}
    for _ in range(ROUNDS + 1):
        for name, action in actions.items():
            start = time.perf_counter()
            for _ in range(calls):
                action()
            seconds[name].append((time.perf_counter() - start) / calls)
    for name, rounds in seconds.items():
        own = np.median(rounds[1:])
        print(f"{name:28}{1e6 * own:10.0f} us {own / np.median(seconds[baseline][1:]):6.2f}", flush=True)


def create_context(
    system: openmm.System, positions: Positions, integrator: openmm.Integrator
) -> openmm.Context:
    context = engines.create_context("clusterpair", system, positions, integrator, {"Precision": "mixed"})
    context.setVelocitiesToTemperature(300, 1)
    return context


def langevin() -> openmm.Integrator:
    return openmm.LangevinMiddleIntegrator(300, 1, 0.002)


def summing_langevin(expression: str, waits: bool = False) -> openmm.Integrator:
    """LangevinMiddle as a CustomIntegrator that adds up an expression. A test of the sum makes it wait."""
    integrator = openmm.CustomIntegrator(0.002)
    integrator.addGlobalVariable("total", 0)
    integrator.addPerDofVariable("x1", 0)
    integrator.addUpdateContextState()
    integrator.addComputePerDof("v", "v + dt*f/m")
    integrator.addComputeGlobal("total", f"total + {expression}")
    if waits:
        integrator.beginIfBlock("total = 0")
        integrator.endBlock()
    integrator.addConstrainVelocities()
    integrator.addComputePerDof("x", "x + dt*v/2")
    integrator.addComputePerDof("v", "a*v + sqrt((1 - a^2)*2.494/m)*gaussian; a = exp(-dt)")
    integrator.addComputePerDof("x", "x + dt*v/2")
    integrator.addComputePerDof("x1", "x")
    integrator.addConstrainPositions()
    integrator.addComputePerDof("v", "v + (x - x1)/dt")
    return integrator


def time_derivatives(system: openmm.System, positions: Positions, calls: int) -> None:
    asking = openmm.XmlSerializer.clone(system)
    clusterpair.accelerate(asking)
    (force,) = map(ClusterPairForce.cast, filter(ClusterPairForce.isinstance, asking.getForces()))
    names = [force.getGlobalParameterName(index) for index in range(force.getNumGlobalParameters())]
    for name in names:
        force.addEnergyParameterDerivative(name)
    slopes = " + ".join(f"deriv(energy, {name})" for name in names)
    contexts = {
        "steps": create_context(system, positions, langevin()),
        "steps_with_derivatives": create_context(asking, positions, langevin()),
        "custom": create_context(system, positions, summing_langevin("1")),
        "custom_summing_deriv": create_context(asking, positions, summing_langevin(slopes)),
        "custom_awaiting_deriv": create_context(asking, positions, summing_langevin(slopes, waits=True)),
    }

    def steps(name: str) -> Callable[[], object]:
        return lambda: (contexts[name].getIntegrator().step(calls), contexts[name].getState())

    print(f"On {engines.device_of(contexts['steps'])}. Times are for {calls} steps:")
    compare("steps", 1, **{name: steps(name) for name in ("steps", "steps_with_derivatives")})
    compare("custom", 1, **{name: steps(name) for name in contexts if name.startswith("custom")})
    context = contexts["steps_with_derivatives"]
    compare(
        "energy",
        calls,
        energy=lambda: context.getState(energy=True),
        derivatives=lambda: context.getState(parameterDerivatives=True),
    )


def time_groups_and_pressure(system: openmm.System, positions: Positions, calls: int) -> None:
    """In the largest molecule, the last 32 atoms stand for a ligand, and other runs of 16 for residues."""
    context = create_context(system, positions, langevin())
    context.getIntegrator().step(10)
    molecules: list[list[int]] = [list(molecule) for molecule in context.getMolecules()]
    largest = max(molecules, key=len)
    ligand, protein = largest[-32:], largest[:-32]
    residues = [protein[first : first + 16] for first in range(0, len(protein), 16)]
    print(f"On {engines.device_of(context)}. {len(ligand)} atoms of a ligand, {len(residues)} residues:")
    compare(
        "energy",
        calls,
        energy=lambda: context.getState(energy=True),
        ligand=lambda: clusterpair.interaction_energies(context, [ligand], residues),
        matrix=lambda: clusterpair.interaction_energies(context, residues, residues, reciprocal=False),
        pressure=lambda: clusterpair.pressure_tensor(context),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("name", nargs="?", default="dhfr", help="a solvated protein")
    parser.add_argument("--calls", type=int, default=200)
    arguments = parser.parse_args()
    time_groups_and_pressure(*load(arguments.directory, arguments.name), arguments.calls)
    time_derivatives(*load(arguments.directory, f"{arguments.name}@alchemical"), arguments.calls)


if __name__ == "__main__":
    main()
