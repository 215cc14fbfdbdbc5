"""Digests of what the engine computes. Two builds agree if their outputs do."""

import argparse
import hashlib
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import openmm
from openmm import unit

import clusterpair
import custom
import systems
import work
from accuracy import nonbonded_only
from clusterpair._bench import engines
from clusterpair._bench.systems import Positions
from rearrange import nonbonded_force_of

METHODS = ["NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic", "Ewald", "PME", "LJPME"]
SEED = 21
Membrane = openmm.MonteCarloMembraneBarostat
LANGEVIN = partial(openmm.LangevinMiddleIntegrator, 300, 1, 0.002)


def hybrid_monte_carlo() -> openmm.Integrator:
    """With sums, globals, a loop and a condition."""
    integrator = openmm.CustomIntegrator(0.001)
    for name in "kinetic", "before", "count":
        integrator.addGlobalVariable(name, 0)
    integrator.addPerDofVariable("start", 0)
    integrator.addUpdateContextState()
    integrator.addComputePerDof("v", "gaussian*sqrt(2.5/m)")
    integrator.addConstrainVelocities()
    integrator.addComputeSum("kinetic", "m*v^2/2")
    integrator.addComputeGlobal("before", "energy + kinetic")
    integrator.addComputePerDof("start", "x")
    integrator.addComputeGlobal("count", "0")
    integrator.beginWhileBlock("count < 2")
    integrator.addComputePerDof("v", "v + dt*f/m/2")
    integrator.addComputePerDof("x", "x + dt*v")
    integrator.addConstrainPositions()
    integrator.addComputePerDof("v", "v + dt*f/m/2")
    integrator.addConstrainVelocities()
    integrator.addComputeGlobal("count", "count + 1")
    integrator.endBlock()
    integrator.addComputeSum("kinetic", "m*v^2/2")
    integrator.beginIfBlock("uniform > exp((before - energy - kinetic)/25)")
    integrator.addComputePerDof("x", "start")
    integrator.endBlock()
    return integrator


# Each run's integrator, and its barostat.
RUNS: dict[str, tuple[Callable[[], Any], Callable[[], Any] | None]] = {
    "verlet": (partial(openmm.VerletIntegrator, 0.002), None),
    "langevin": (LANGEVIN, None),
    "isotropic": (LANGEVIN, partial(openmm.MonteCarloBarostat, 1, 300, 2)),
    "anisotropic": (
        LANGEVIN,
        partial(openmm.MonteCarloAnisotropicBarostat, openmm.Vec3(1, 2, 3), 300, True, False, True, 2),
    ),
    "membrane": (LANGEVIN, partial(Membrane, 1, 50, 300, Membrane.XYIsotropic, Membrane.ZFree, 2)),
    "flexible": (LANGEVIN, partial(openmm.MonteCarloFlexibleBarostat, 1, 300, 2)),
    "baoab": (work.Baoab().create_integrator, partial(openmm.MonteCarloBarostat, 1, 300, 5)),
    "monte-carlo": (hybrid_monte_carlo, None),
    "two-rates": (partial(openmm.MTSLangevinIntegrator, 300, 1, 0.002, [(1, 1), (0, 2)]), None),
    "alchemical": (LANGEVIN, partial(openmm.MonteCarloBarostat, 1, 300, 5)),
}


def digest(*quantities: Any) -> str:
    plain = [each.value_in_unit_system(unit.md_unit_system) for each in quantities]
    values = np.concatenate([np.ravel(each) for each in plain])
    if not np.isfinite(values).all():
        raise SystemExit("A result is not finite.")
    return hashlib.sha256(values.tobytes()).hexdigest()[:16]


def digest_state(context: openmm.Context) -> str:
    alone = context.getState(forces=True).getForces(asNumpy=True)
    state = context.getState(positions=True, velocities=True, forces=True, energy=True)
    return digest(
        alone,
        state.getForces(asNumpy=True),
        state.getPotentialEnergy(),
        state.getKineticEnergy(),
        state.getPositions(asNumpy=True),
        state.getVelocities(asNumpy=True),
        state.getPeriodicBoxVectors(asNumpy=True),
    )


def evaluation(system: openmm.System, positions: Positions, method: str, precision: str) -> str:
    alone = nonbonded_only(system, nonbonded_force_of(system))
    nonbonded_force_of(alone).setNonbondedMethod(getattr(openmm.NonbondedForce, method))
    integrator, properties = openmm.VerletIntegrator(1), {"Precision": precision}
    context = engines.create_context("clusterpair", alone, positions, integrator, properties)
    return f"{digest_state(context)} on {engines.device_of(context)}"


def run(system: openmm.System, positions: Positions, name: str, precision: str, steps: int) -> Iterator[str]:
    """Digests after a minimization, after some steps, after more from a checkpoint, and of the queries."""
    system = openmm.XmlSerializer.clone(system)
    create_integrator, create_barostat = RUNS[name]
    integrator = create_integrator()
    if name == "alchemical":
        system, positions = custom.alchemical(system, positions)
    if name == "two-rates":
        nonbonded_force_of(system).setReciprocalSpaceForceGroup(1)
    if create_barostat is not None:
        barostat = create_barostat()
        barostat.setRandomNumberSeed(SEED)
        system.addForce(barostat)
    if hasattr(integrator, "setRandomNumberSeed"):
        integrator.setRandomNumberSeed(SEED)
    context = engines.create_context("clusterpair", system, positions, integrator, {"Precision": precision})
    if clusterpair.describe(context, everything=True)[-1]["engine"] != "clusterpair":
        raise SystemExit(f"The integrator of {name} is not on the engine.")
    openmm.LocalEnergyMinimizer.minimize(context, maxIterations=10)
    yield digest_state(context)
    context.setVelocitiesToTemperature(300, SEED)
    integrator.step(steps)
    yield digest_state(context)
    context.loadCheckpoint(context.createCheckpoint())
    integrator.step(steps // 4)
    yield digest_state(context)
    if name == "alchemical":
        yield digest(clusterpair.virial(context), *clusterpair.energy_terms(context).values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("name", nargs="?", default="dhfr")
    parser.add_argument("--methods", nargs="*", choices=METHODS, default=["PME"], help="to evaluate once")
    parser.add_argument("--runs", nargs="*", choices=list(RUNS), default=list(RUNS), help="of dynamics")
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--precisions", nargs="+", choices=["single", "mixed", "double"], default=["mixed"])
    arguments = parser.parse_args()
    system, positions = systems.load(arguments.directory, arguments.name)
    for precision in arguments.precisions:
        for name in arguments.runs:
            print(name, precision, *run(system, positions, name, precision, arguments.steps), flush=True)
    os.environ["CLUSTERPAIR_STEP"] = "0"  # OpenMM's step rounds the summed forces, and the engine's does not
    for precision in arguments.precisions:
        for method in arguments.methods:
            print(method, precision, evaluation(system, positions, method, precision), flush=True)


if __name__ == "__main__":
    main()
