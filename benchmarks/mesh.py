"""The errors of the engine's own Coulomb mesh, over those of OpenMM's, against a converged Ewald sum.

Both run on the engine, in double precision. Each error is the root mean square over random shifts of all the
atoms, which change only where they sit on the grid. The columns "all" include the direct space's error.
"""

import argparse
from pathlib import Path

import numpy as np
import openmm

import clusterpair
import systems
from accuracy import nonbonded_only, scaled
from clusterpair._bench import engines
from rearrange import box_of, molecule_labels, nonbonded_force_of
from thermodynamics import plain
from waves import Array, reciprocal_field

COLUMNS = ("forces", "energy", "virial", "dU/dlambda", "groups", "all forces", "all energy", "net force")
SOLUTE = np.arange(30)  # whose charges lambda scales, and whose energy with each group of the rest is asked
GROUP_COUNT = 50
CONVERGED_DECAY = 4.5  # alpha times the cutoff


def direct_space(system: openmm.System, positions: Array, alpha: float) -> tuple[Array, float]:
    force = scaled(nonbonded_force_of(system), coulomb=1, lennard_jones=0)
    force.setPMEParameters(alpha, 8, 8, 8)
    force.setForceGroup(0)
    force.setReciprocalSpaceForceGroup(1)
    platform = openmm.Platform.getPlatformByName("Reference")
    context = openmm.Context(nonbonded_only(system, force), openmm.VerletIntegrator(1), platform)
    context.setPositions(positions)
    state = context.getState(forces=True, energy=True, groups={0})
    forces = state.getForces(asNumpy=True).value_in_unit_system(openmm.unit.md_unit_system)
    return np.asarray(forces), plain(state.getPotentialEnergy())


class Comparison:
    def __init__(self, system: openmm.System, positions: Array) -> None:
        self.system, self.positions, self.box = system, positions, box_of(system)
        force = nonbonded_force_of(system)
        self.charges = np.array([plain(force.getParticleParameters(i)[0]) for i in range(len(positions))])
        self.groups = np.array_split(np.arange(len(SOLUTE), len(positions)), GROUP_COUNT)
        self.molecules = molecule_labels(system)
        alpha = CONVERGED_DECAY / plain(force.getCutoffDistance())
        forces, energy = direct_space(system, positions, alpha)
        field = reciprocal_field(positions, self.charges, self.box, alpha)
        self.all_forces, self.all_energy = forces + field.forces, energy + field.energy

    def mesh_context(self, tolerance: float, mesh: list[float]) -> openmm.Context:
        force = scaled(nonbonded_force_of(self.system), coulomb=1, lennard_jones=0)
        force.setEwaldErrorTolerance(tolerance)
        force.setPMEParameters(*mesh)
        force.setIncludeDirectSpace(False)
        force.addGlobalParameter("lambda", 0)
        for atom in SOLUTE.tolist():
            force.addParticleParameterOffset("lambda", atom, self.charges[atom], 0, 0)
        system = nonbonded_only(self.system, force)
        clusterpair.accelerate(system)
        clusterpair.ClusterPairForce.cast(system.getForce(0)).addEnergyParameterDerivative("lambda")
        integrator = openmm.VerletIntegrator(1)
        return engines.create_context(
            "clusterpair", system, self.positions, integrator, {"Precision": "double"}
        )

    def exact_values(self, alpha: float) -> list[Array | float]:
        """What the mesh should give in each column but the last. In "all" it makes up for direct space."""
        field = reciprocal_field(self.positions, self.charges, self.box, alpha)
        of_solute = np.zeros_like(self.charges)
        of_solute[SOLUTE] = self.charges[SOLUTE]
        with_solute = self.charges * reciprocal_field(self.positions, of_solute, self.box, alpha).potentials
        forces, energy = direct_space(self.system, self.positions, alpha)
        return [
            field.forces,
            field.energy,
            field.virial,
            float(of_solute @ field.potentials),
            np.array([with_solute[group].sum() for group in self.groups]),
            self.all_forces - forces,
            self.all_energy - energy,
        ]

    def errors(self, context: openmm.Context, exact: list[Array | float], shifts: int) -> Array:
        squares = []
        for shift in np.random.default_rng(1).random((shifts, 3)) @ self.box:
            context.setPositions(self.positions + shift)
            forces, energy = engines.forces_of(context), engines.energy_of(context)
            found = [
                forces,
                energy,
                clusterpair.virial(context)._value,
                context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()["lambda"],
                clusterpair.interaction_energies(context, [SOLUTE], self.groups)["coulomb"]._value[0],
                forces,
                energy,
            ]
            squares.append([np.mean(np.square(a - b)) for a, b in zip(found, exact, strict=True)])
        return np.append(np.sqrt(np.mean(squares, axis=0)), self.net_force(context, 4 * shifts))

    def net_force(self, context: openmm.Context, count: int) -> float:
        """One shift of all the atoms would change only its phase, so each molecule gets its own."""
        random, sums = np.random.default_rng(2), []
        for _ in range(count):
            context.setPositions(
                self.positions + random.normal(0, 0.05, self.positions.shape)[self.molecules]
            )
            sums.append(engines.forces_of(context).sum(axis=0))
        return float(np.sqrt(np.mean(np.square(sums))))

    def row(self, tolerance: float, shifts: int) -> str:
        ours = self.mesh_context(tolerance, [0, 0, 0, 0])
        alpha, *sizes = nonbonded_force_of(ours.getSystem()).getPMEParametersInContext(ours)
        share = np.prod(clusterpair.describe(ours)[0]["coulomb_mesh"]["size"]) / np.prod(sizes)
        exact = self.exact_values(alpha)
        openmms = self.errors(self.mesh_context(tolerance, [alpha, *sizes]), exact, shifts)
        return "".join(f"{ratio:11.2f}" for ratio in (share, *self.errors(ours, exact, shifts) / openmms))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("names", nargs="+")
    parser.add_argument("--tolerances", type=float, nargs="+", default=[1e-3, 5e-4, 1e-4, 1e-5])
    parser.add_argument("--shifts", type=int, default=16)
    arguments = parser.parse_args()
    print(f"{'':20}{'tolerance':>10}", *(f"{column:>10}" for column in ("points", *COLUMNS)))
    for name in arguments.names:
        comparison = Comparison(*systems.load(arguments.directory, name))
        for tolerance in arguments.tolerances:
            print(f"{name:20}{tolerance:10.0e}{comparison.row(tolerance, arguments.shifts)}", flush=True)


if __name__ == "__main__":
    main()
