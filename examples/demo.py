"""Simulates villin in water on the engine, and compares its forces with those of OpenMM's own kernels."""

import sys
import time
from pathlib import Path

import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import app, unit

import clusterpair

SECONDS_OF_DYNAMICS = 10
# The engine chooses another PME mesh than OpenMM, which changes forces by a part of the Ewald tolerance.
FORCE_TOLERANCE = 5e-4


def create_simulation(topology: app.Topology, system: openmm.System) -> app.Simulation:
    integrator = openmm.LangevinMiddleIntegrator(300 * unit.kelvin, 1 / unit.picosecond, 2 * unit.femtosecond)
    return app.Simulation(topology, system, integrator, openmm.Platform.getPlatformByName("OpenCL"))


def forces_at(simulation: app.Simulation, positions: unit.Quantity) -> NDArray[np.float64]:
    simulation.context.setPositions(positions)
    forces = simulation.context.getState(forces=True).getForces(asNumpy=True)
    return np.asarray(forces.value_in_unit_system(unit.md_unit_system))


def steps_in(simulation: app.Simulation, seconds: float) -> int:
    """About how many steps this device takes in the given time."""
    trial_steps = 20
    simulation.step(1)  # compiles the integrator's kernels
    start = time.perf_counter()
    simulation.step(trial_steps)
    simulation.context.getState(positions=True)
    return int(trial_steps * seconds / (time.perf_counter() - start))


def main() -> None:
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
    force_field = app.ForceField("amber14-all.xml", "amber14/tip3p.xml")
    system = force_field.createSystem(pdb.topology, app.PME, 0.9 * unit.nanometer, app.HBonds)
    print(f"Villin in water: {system.getNumParticles()} atoms, Amber ff14SB, PME")

    print("Compiling kernels. On a CPU device the first run takes about a minute.", flush=True)
    clusterpair.enable()
    simulation = create_simulation(pdb.topology, system)
    simulation.context.setPositions(pdb.positions)
    simulation.context.setVelocitiesToTemperature(300 * unit.kelvin)
    interval = max(1, steps_in(simulation, SECONDS_OF_DYNAMICS / 10))
    (description,) = clusterpair.describe(simulation.context)
    print(f"Engine: {description['engine']}, on {description['device']} ({description['flavour']})")

    simulation.currentStep = 0
    columns = dict.fromkeys(["progress", "step", "potentialEnergy", "temperature", "speed"], True)
    simulation.reporters.append(
        app.StateDataReporter(sys.stdout, interval, totalSteps=10 * interval, separator="\t", **columns)
    )
    simulation.step(10 * interval)

    print("Comparing the last frame with OpenMM's own OpenCL kernels.", flush=True)
    positions = simulation.context.getState(positions=True).getPositions()
    clusterpair.disable()
    expected = forces_at(create_simulation(pdb.topology, system), positions)
    error = np.linalg.norm(forces_at(simulation, positions) - expected) / np.linalg.norm(expected)
    print(f"Relative force error against stock OpenMM: {error:.1e}")
    if not error < FORCE_TOLERANCE:
        sys.exit(f"The error should be under {FORCE_TOLERANCE:.0e}. Run: python -m clusterpair check")


if __name__ == "__main__":
    main()
