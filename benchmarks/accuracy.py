"""The nonbonded force's error against a converged Ewald sum.

The sum is computed once on the Reference platform and stored beside the system. `--prepare` does only that.
"""

import argparse
from pathlib import Path

import numpy as np
import openmm
from numpy.typing import NDArray

import systems
from clusterpair import describe
from clusterpair._bench import engines
from clusterpair._bench.systems import Positions
from rearrange import box_of, nonbonded_force_of

# Coulomb cutoff in nm, alpha times cutoff, and alpha times mesh spacing. The two sums share no setting, so
# their difference bounds the error of the first, finer one.
CONVERGED_SETTINGS = [(1.5, 4.0, 0.08), (1.4, 3.8, 0.1)]


def nonbonded_only(source: openmm.System, force: openmm.NonbondedForce) -> openmm.System:
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*box_of(source))
    for _ in range(source.getNumParticles()):
        system.addParticle(1)
    system.addForce(openmm.XmlSerializer.clone(force))
    return system


def scaled(source: openmm.NonbondedForce, coulomb: int, lennard_jones: int) -> openmm.NonbondedForce:
    force = openmm.XmlSerializer.clone(source)
    for index in range(force.getNumParticles()):
        charge, sigma, epsilon = force.getParticleParameters(index)
        force.setParticleParameters(index, charge * coulomb, sigma, epsilon * lennard_jones)
    for index in range(force.getNumExceptions()):
        first, second, product, sigma, epsilon = force.getExceptionParameters(index)
        force.setExceptionParameters(index, first, second, product * coulomb, sigma, epsilon * lennard_jones)
    return force


def converged_forces(system: openmm.System, positions: Positions) -> tuple[NDArray[np.float64], float]:
    """Lennard-Jones at the System's own cutoff plus the full Coulomb force, and the sum's relative error."""

    def evaluate(force: openmm.NonbondedForce) -> NDArray[np.float64]:
        platform = openmm.Platform.getPlatformByName("Reference")
        context = openmm.Context(nonbonded_only(system, force), openmm.VerletIntegrator(1), platform)
        context.setPositions(positions)
        return engines.forces_of(context)

    lennard_jones = evaluate(scaled(nonbonded_force_of(system), coulomb=0, lennard_jones=1))
    coulomb = scaled(nonbonded_force_of(system), coulomb=1, lennard_jones=0)
    sums = []
    for cutoff, decay, resolution in CONVERGED_SETTINGS:
        alpha = decay / cutoff
        sizes = 8 * np.ceil(np.linalg.norm(box_of(system), axis=1) * alpha / resolution / 8).astype(int)
        coulomb.setCutoffDistance(cutoff)
        coulomb.setPMEParameters(alpha, *sizes.tolist())
        sums.append(lennard_jones + evaluate(coulomb))
    return sums[0], engines.relative_difference(sums[1], sums[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("name", nargs="?", default="dhfr")
    parser.add_argument("--prepare", action="store_true")
    parser.add_argument("--engines", nargs="+", choices=engines.PLATFORMS, default=["opencl", "clusterpair"])
    parser.add_argument("--precision", choices=["single", "mixed", "double"], default="mixed")
    arguments = parser.parse_args()
    system, positions = systems.load(arguments.directory, arguments.name)
    positions = positions.astype(np.float32).astype(np.float64)  # so that every precision sees the same
    force = nonbonded_force_of(system)
    if force.getNonbondedMethod() != force.PME:
        raise SystemExit(f"{arguments.name} does not use PME.")
    path = arguments.directory / f"{arguments.name}.ewald.npz"
    if not path.exists():
        forces, uncertainty = converged_forces(system, positions)
        np.savez(path, forces=forces, uncertainty=uncertainty)
    exact = np.load(path)
    print(f"{arguments.name}: the Ewald sum has converged to {exact['uncertainty']:.1e}")
    for engine in [] if arguments.prepare else arguments.engines:
        variant = nonbonded_only(system, force)
        properties = {"Precision": arguments.precision}
        context = engines.create_context(engine, variant, positions, openmm.VerletIntegrator(1), properties)
        forces = engines.forces_of(context)
        alpha, *sizes = nonbonded_force_of(variant).getPMEParametersInContext(context)
        if engine == "clusterpair":
            sizes = describe(context)[0]["coulomb_mesh"]["size"]
        print(
            f"{engine:11} {arguments.precision} on {engines.device_of(context)}: "
            f"relative RMS error {engines.relative_difference(forces, exact['forces']):.4e}, "
            f"worst atom {np.linalg.norm(forces - exact['forces'], axis=1).max():.3f} kJ/mol/nm, "
            f"alpha {alpha}, mesh {sizes}",
            flush=True,
        )


if __name__ == "__main__":
    main()
