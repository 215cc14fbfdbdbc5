"""Plots the energy between p-xylene and each residue of T4 lysozyme L99A along a trajectory.

The structure comes from openmmtools. The analysis needs MDTraj and Matplotlib, and checks the strongest
residues against plain OpenMM.
"""

import argparse
import importlib.util
from pathlib import Path

import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import app, unit

import clusterpair

LIGAND = "TMP"
ENERGY = unit.kilojoule_per_mole
BLOCKS, SHOWN = 5, 15


def load_force_field() -> app.ForceField:
    ligand = Path(__file__).parent / "data" / "p-xylene.xml"
    return app.ForceField("amber14/protein.ff14SB.xml", "amber14/tip3p.xml", str(ligand))


def create_simulation(force_field: app.ForceField, topology: app.Topology, seed: int = 0) -> app.Simulation:
    system = force_field.createSystem(topology, app.PME, 0.9, app.HBonds, hydrogenMass=3 * unit.dalton)
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.004)
    integrator.setRandomNumberSeed(seed)
    return app.Simulation(topology, system, integrator, openmm.Platform.getPlatformByName("OpenCL"))


def find_structure() -> Path:
    package = importlib.util.find_spec("openmmtools")
    if package is None or package.origin is None:
        raise SystemExit("Install openmmtools, or give its complex.pdb as --structure.")
    return Path(package.origin).parent / "data" / "T4-lysozyme-L99A-implicit" / "complex.pdb"


def simulate(arguments: argparse.Namespace) -> None:
    force_field, pdb = load_force_field(), app.PDBFile(str(arguments.structure or find_structure()))
    modeller = app.Modeller(pdb.topology, pdb.positions)
    if arguments.dry:
        modeller.topology.setUnitCellDimensions([6, 6, 6])
    else:
        modeller.addSolvent(force_field, padding=1.2, boxShape="dodecahedron")
    app.PDBFile.writeFile(modeller.topology, modeller.positions, f"{arguments.name}.pdb")
    simulation = create_simulation(force_field, modeller.topology, arguments.seed)
    simulation.context.setPositions(modeller.positions)
    simulation.minimizeEnergy(maxIterations=arguments.minimize)
    simulation.context.setVelocitiesToTemperature(300, arguments.seed)
    simulation.step(arguments.frames * arguments.interval // 5)
    simulation.reporters.append(app.XTCReporter(f"{arguments.name}.xtc", arguments.interval))
    simulation.step(arguments.frames * arguments.interval)


def nonbonded_force_of(context: openmm.Context) -> openmm.NonbondedForce:
    (force,) = (
        force for force in context.getSystem().getForces() if isinstance(force, openmm.NonbondedForce)
    )
    return force


def plain_energy(context: openmm.Context, positions: NDArray[np.float64], atoms: list[int]) -> float:
    """That of these atoms alone, from OpenMM's Reference platform, on the same mesh."""
    source = nonbonded_force_of(context)
    system, force = openmm.System(), openmm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(*context.getState().getPeriodicBoxVectors())
    force.setNonbondedMethod(force.PME)
    force.setCutoffDistance(source.getCutoffDistance())
    force.setPMEParameters(*source.getPMEParametersInContext(context))
    force.setUseDispersionCorrection(False)
    for atom in atoms:
        system.addParticle(1)
        force.addParticle(*source.getParticleParameters(atom))
    # No exception joins the ligand to a residue, so the pairs inside each cancel whether or not they count.
    system.addForce(force)
    plain = openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("Reference"))
    plain.setPositions(positions[atoms])
    return float(plain.getState(energy=True).getPotentialEnergy().value_in_unit(ENERGY))


def plot(names: list[str], means: NDArray[np.float64], errors: NDArray[np.float64], file: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(names))
    for term, (label, shift) in enumerate((("Coulomb", -0.2), ("Lennard-Jones", 0.2))):
        axes.bar(places + shift, means[term], 0.4, yerr=errors[term], label=label)
    axes.set_xticks(places, names, rotation=60)
    axes.set_ylabel("Energy with p-xylene (kJ/mol)")
    axes.axhline(0, color="black", linewidth=0.5)
    axes.legend(frameon=False)
    figure.savefig(file, dpi=110)


def analyze(arguments: argparse.Namespace) -> None:
    import mdtraj

    topology = app.PDBFile(f"{arguments.name}.pdb").topology
    trajectory = mdtraj.load(f"{arguments.name}.xtc", top=mdtraj.Topology.from_openmm(topology))
    context = create_simulation(load_force_field(), topology).context
    # Only for the check at the end: with a grid that is set, the engine's mesh is the same as OpenMM's.
    nonbonded = nonbonded_force_of(context)
    nonbonded.setPMEParameters(*nonbonded.getPMEParametersInContext(context))
    context.reinitialize()
    ligand = trajectory.topology.select(f"resname {LIGAND}").tolist()
    residues = [residue for residue in trajectory.topology.residues if residue.is_protein]
    groups = [[atom.index for atom in residue.atoms] for residue in residues]
    energies = np.empty((len(trajectory), 2, len(groups)))
    for frame, positions in enumerate(trajectory.xyz):
        context.setPeriodicBoxVectors(*trajectory.openmm_boxes(frame))
        context.setPositions(positions)
        terms = clusterpair.interaction_energies(context, [ligand], groups)
        energies[frame] = [terms[name].value_in_unit(ENERGY)[0] for name in ("coulomb", "lennard_jones")]

    blocks = np.array([block.mean(axis=0) for block in np.array_split(energies, BLOCKS)])
    means, errors = blocks.mean(axis=0), blocks.std(axis=0, ddof=1) / np.sqrt(BLOCKS)
    strongest = np.argsort(means.sum(axis=0))[:SHOWN]
    names = [f"{residues[index].name.title()}{residues[index].index + 1}" for index in strongest]
    plot(names, means[:, strongest], errors[:, strongest], f"{arguments.name}.png")
    totals = blocks.sum(axis=(1, 2))
    print(f"All residues: {totals.mean():.1f} +- {totals.std(ddof=1) / np.sqrt(BLOCKS):.1f} kJ/mol")
    print("Strongest:", *names)

    clusterpair.disable()
    positions = trajectory.xyz[-1].astype(float)
    alone = plain_energy(context, positions, ligand)
    misses = [
        plain_energy(context, positions, ligand + groups[index])
        - plain_energy(context, positions, groups[index])
        - alone
        - energies[-1, :, index].sum()
        for index in strongest[: arguments.check]
    ]
    print(f"Largest difference from plain OpenMM in the last frame: {np.abs(misses).max():.1e} kJ/mol")
    print("Engine:", clusterpair.describe(context)[0]["engine"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["simulate", "analyze"])
    parser.add_argument("--frames", type=int, default=50, help=f"at least {BLOCKS}")
    parser.add_argument("--interval", type=int, default=500, help="steps of 4 fs between frames")
    parser.add_argument("--minimize", type=int, default=1000, help="the most iterations")
    parser.add_argument("--check", type=int, default=SHOWN, help="residues to check")
    parser.add_argument("--dry", action="store_true", help="leave the water out, for a quick trial")
    parser.add_argument("--seed", type=int, default=1, help="of the velocities and the thermostat")
    parser.add_argument("--structure", type=Path)
    parser.add_argument("--name", default="lysozyme", help="of the files that are written")
    arguments = parser.parse_args()
    clusterpair.enable()
    if arguments.only != "analyze":
        simulate(arguments)
    if arguments.only != "simulate":
        analyze(arguments)


if __name__ == "__main__":
    main()
