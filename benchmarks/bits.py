"""Digests of a NonbondedForce's energy and forces on the engine. Two builds agree if their outputs do.

For an older release, copy this file into that checkout's benchmarks/.
"""

import argparse
import hashlib
import os
from pathlib import Path

import numpy as np
import openmm
from openmm import unit

import systems
from accuracy import nonbonded_only
from clusterpair._bench import engines
from clusterpair._bench.systems import Positions
from rearrange import nonbonded_force_of

METHODS = ["NoCutoff", "CutoffNonPeriodic", "CutoffPeriodic", "Ewald", "PME", "LJPME"]


def digest(system: openmm.System, positions: Positions, precision: str) -> str:
    integrator, properties = openmm.VerletIntegrator(1), {"Precision": precision}
    context = engines.create_context("clusterpair", system, positions, integrator, properties)
    alone = engines.forces_of(context)
    state = context.getState(forces=True, energy=True)
    values = np.append(
        [alone, state.getForces(asNumpy=True).value_in_unit_system(unit.md_unit_system)],
        state.getPotentialEnergy().value_in_unit_system(unit.md_unit_system),
    )
    if not np.isfinite(values).all():
        raise SystemExit("The energy or a force is not finite.")
    return f"{hashlib.sha256(values.tobytes()).hexdigest()[:16]} on {engines.device_of(context)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("name", nargs="?", default="dhfr")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["PME"])
    parser.add_argument("--precisions", nargs="+", choices=["single", "mixed", "double"], default=["mixed"])
    arguments = parser.parse_args()
    os.environ["CLUSTERPAIR_STEP"] = "0"  # OpenMM's step rounds the summed forces, and the engine's does not
    system, positions = systems.load(arguments.directory, arguments.name)
    force = nonbonded_force_of(system)
    for method in arguments.methods:
        force.setNonbondedMethod(getattr(force, method))
        for precision in arguments.precisions:
            print(method, precision, digest(nonbonded_only(system, force), positions, precision), flush=True)


if __name__ == "__main__":
    main()
