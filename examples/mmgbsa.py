"""Rescores a trajectory by MM/GBSA: the binding energy of p-xylene to T4 lysozyme L99A, without its entropy.

Each frame gives the complex, the protein and the ligand their positions. Without --trajectory, a short one is
simulated first. The structure comes from openmmtools, and reading the frames needs MDTraj.
"""

import argparse
import time
from pathlib import Path

import mdtraj
import numpy as np
import openmm
import openmmtools
from openmm import app, unit

import clusterpair

STRUCTURE = Path(openmmtools.__file__).parent / "data" / "T4-lysozyme-L99A-implicit" / "complex.pdb"
LIGAND_FILE = Path(__file__).parent / "data" / "p-xylene.xml"
LIGAND = "TMP"
SOLVENT, BLOCKS = 1, 5


def create_simulation(topology: app.Topology) -> app.Simulation:
    force_field = app.ForceField("amber14/protein.ff14SB.xml", "implicit/obc2.xml", str(LIGAND_FILE))
    system = force_field.createSystem(topology, constraints=app.HBonds)
    for force in system.getForces():
        force.setForceGroup(SOLVENT if isinstance(force, openmm.CustomGBForce) else 0)
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.002)
    platform = openmm.Platform.getPlatformByName("OpenCL")
    return app.Simulation(topology, system, integrator, platform, {"Precision": "mixed"})


def simulate(pdb: app.PDBFile, arguments: argparse.Namespace) -> str:
    simulation = create_simulation(pdb.topology)
    simulation.context.setPositions(pdb.positions)
    simulation.minimizeEnergy(maxIterations=arguments.minimize)
    simulation.context.setVelocitiesToTemperature(300)
    simulation.reporters.append(app.DCDReporter("complex.dcd", arguments.interval))
    simulation.step(arguments.frames * arguments.interval)
    return "complex.dcd"


def rescore(frames: mdtraj.Trajectory, pdb: app.PDBFile, selection: str) -> np.ndarray:
    """The molecular mechanics and solvation energies of these atoms in each frame, in kcal/mol."""
    atoms = frames.topology.select(selection)
    part, kept = app.Modeller(pdb.topology, pdb.positions), set(atoms)
    part.delete([atom for atom in pdb.topology.atoms() if atom.index not in kept])
    context = create_simulation(part.topology).context
    energies = []
    for positions in frames.xyz[:, atoms]:
        context.setPositions(positions)
        for group in 0, SOLVENT:
            energy = context.getState(energy=True, groups={group}).getPotentialEnergy()
            energies.append(energy.value_in_unit(unit.kilocalorie_per_mole))
    print("Engine:", clusterpair.describe(context)[0]["engine"])
    return np.reshape(energies, (-1, 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trajectory", help=f"of {STRUCTURE.name}, with at least {BLOCKS} frames")
    parser.add_argument("--frames", type=int, default=500)
    parser.add_argument("--interval", type=int, default=200, help="steps of 2 fs between frames")
    parser.add_argument("--minimize", type=int, default=1000, help="the most iterations")
    arguments = parser.parse_args()
    clusterpair.enable()
    pdb = app.PDBFile(str(STRUCTURE))
    frames = mdtraj.load(arguments.trajectory or simulate(pdb, arguments), top=STRUCTURE)

    start = time.perf_counter()
    whole, protein, ligand = (
        rescore(frames, pdb, atoms) for atoms in ("all", f"not resname {LIGAND}", f"resname {LIGAND}")
    )
    print(f"Rescored {len(frames)} frames in {time.perf_counter() - start:.1f} s, with the set-up")
    mechanics, solvation = (whole - protein - ligand).T
    for name, values in (
        ("Mechanics", mechanics),
        ("Solvation", solvation),
        ("Binding", mechanics + solvation),
    ):
        means = [block.mean() for block in np.array_split(values, BLOCKS)]
        print(f"{name}: {values.mean():.2f} +- {np.std(means, ddof=1) / np.sqrt(BLOCKS):.2f} kcal/mol")


if __name__ == "__main__":
    main()
