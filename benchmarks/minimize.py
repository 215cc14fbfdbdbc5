"""Seconds for an energy minimization, and where it ends, over noisy starts that all engines share."""

import argparse
import time
from pathlib import Path

import numpy as np
import openmm

import systems
from clusterpair._bench import engines
from clusterpair._bench.systems import Positions, in_nanometers
from thermodynamics import mean_and_error, plain

TOLERANCE = 10  # kJ/mol/nm, OpenMM's default
NOISE = 0.002  # nm


class Minimizer:
    def __init__(self, engine: str, system: openmm.System, positions: Positions, precision: str) -> None:
        self.system = system
        integrator = openmm.VerletIntegrator(0.001)
        self.context = engines.create_context(engine, system, positions, integrator, {"Precision": precision})

    def run(self, start: Positions, iterations: int = 0) -> tuple[float, Positions]:
        """The seconds that it takes, and the positions that it reaches."""
        self.context.setPositions(start)
        self.context.computeVirtualSites()
        began = time.perf_counter()
        openmm.LocalEnergyMinimizer.minimize(self.context, TOLERANCE, iterations)
        state = self.context.getState(positions=True)
        return time.perf_counter() - began, in_nanometers(state.getPositions(asNumpy=True))


def judge_by_reference(system: openmm.System, positions: Positions) -> tuple[float, float, float]:
    """The energy, the root mean square force on a degree of freedom, and the worst constraint's error."""
    context = openmm.Context(
        system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("Reference")
    )
    context.setPositions(positions)
    state = context.getState(energy=True, forces=True)
    energy = plain(state.getPotentialEnergy())
    is_mobile = np.array([plain(system.getParticleMass(i)) > 0 for i in range(len(positions))])
    forces = (
        state.getForces(asNumpy=True).value_in_unit_system(openmm.unit.md_unit_system) * is_mobile[:, None]
    )
    constraints = [system.getConstraintParameters(i) for i in range(system.getNumConstraints())]
    tails, heads = np.array([ends for *ends, _ in constraints], dtype=int).reshape(-1, 2).T
    spans = positions[heads] - positions[tails]
    lengths = np.linalg.norm(spans, axis=1)
    error = np.max(np.abs(lengths / [plain(length) for *_, length in constraints] - 1), initial=0)
    axes = spans / lengths[:, None]
    for _ in range(200):  # each round takes away a share of the parts along the constraints
        parts = axes * np.sum(axes * (forces[heads] - forces[tails]), axis=1)[:, None] / 4
        for axis in range(3):
            forces[:, axis] += np.bincount(tails, parts[:, axis], len(forces))
            forces[:, axis] -= np.bincount(heads, parts[:, axis], len(forces))
    return energy, float(np.sqrt(np.sum(forces**2) / (3 * is_mobile.sum() - len(constraints)))), float(error)


def add_engine_arguments(parser: argparse.ArgumentParser, remark: str) -> None:
    parser.add_argument(
        "--engines", nargs="*", choices=engines.PLATFORMS, default=["cuda", "clusterpair"], help=remark
    )
    parser.add_argument("--precision", choices=["single", "mixed", "double"], default="mixed")


def compare(name: str, arguments: argparse.Namespace) -> None:
    system, positions = systems.load(arguments.directory, name)
    minimizers = [Minimizer(engine, system, positions, arguments.precision) for engine in arguments.engines]
    for minimizer in minimizers:
        minimizer.run(positions, 1)  # compiles its kernels
    rng, outcomes = np.random.default_rng(0), []
    # The engines take turns, so that a change in the CPU's speed falls on all alike.
    for _ in range(arguments.starts):
        start = positions + rng.normal(0, NOISE, positions.shape)
        times, ends = zip(*(each.run(start, arguments.iterations) for each in minimizers), strict=True)
        outcomes.append([times, [engines.energy_of(each.context) for each in minimizers]])
    seconds, energies = np.transpose(outcomes, (1, 2, 0))
    for k, engine in enumerate(arguments.engines):
        line = f"{name:14}{engine:12}" + "{:8.4f} +- {:.4f} s, ".format(*mean_and_error(seconds[k]))
        line += f"speed-up {seconds[0].mean() / seconds[k].mean():5.2f}, to {energies[k].mean():.0f} kJ/mol, "
        line += "{:+.0f} +- {:.0f} from the first".format(*mean_and_error(energies[k] - energies[0]))
        if arguments.reference:
            line += "; last force {1:.2f} kJ/mol/nm, constraints {2:.0e}".format(
                *judge_by_reference(system, ends[k])
            )
        print(f"{line}; on {engines.device_of(minimizers[k].context)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("names", nargs="+")
    add_engine_arguments(parser, "the others are compared with the first")
    parser.add_argument("--starts", type=int, default=10)
    parser.add_argument("--iterations", type=int, default=0, help="the most; 0 goes on to convergence")
    parser.add_argument("--reference", action="store_true", help="judge the last start's end by Reference")
    arguments = parser.parse_args()
    if arguments.starts < 2:
        parser.error("a standard error needs at least 2 starts")
    for name in arguments.names:
        compare(name, arguments)


if __name__ == "__main__":
    main()
