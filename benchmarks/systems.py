"""Builds the benchmarks' systems and stores them, so that a GPU machine needs only to load them."""

import argparse
import lzma
import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import openmm
from openmm import app, unit

import coarse
import custom
import rearrange
from clusterpair._bench.systems import AMBER14, BUILT_IN, CONDA_EXAMPLES, Recipe, in_nanometers
from rearrange import Sample

VILLIN = Path(app.__file__).parent / "data" / "test.pdb"
CUBE = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
OCTAHEDRON = [(1, 0, 0), (1 / 3, 8**0.5 / 3, 0), (-1 / 3, 2**0.5 / 3, 6**0.5 / 3)]
DODECAHEDRON = [(1, 0, 0), (0, 1, 0), (0.5, 0.5, 0.5**0.5)]


def solvated(method: Any = app.PME, solute: Path | None = None, **box_and_ions: Any) -> Sample:
    """Water, relaxed and cooled after the overlaps at the box's faces."""
    force_field = app.ForceField(*AMBER14)
    modeller = bare_protein(solute) if solute else app.Modeller(app.Topology(), [])
    modeller.addSolvent(force_field, **box_and_ions)
    system = force_field.createSystem(modeller.topology, method, 0.9, hydrogenMass=1.5 * unit.dalton)
    integrator = openmm.LangevinMiddleIntegrator(300, 100, 0.002)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("CPU"))
    context.setPositions(modeller.positions)
    openmm.LocalEnergyMinimizer.minimize(context, maxIterations=10)
    integrator.step(100)
    return system, in_nanometers(context.getState(positions=True).getPositions())


def cube(width: float, **ions: Any) -> Sample:
    return solvated(boxSize=openmm.Vec3(width, width, width), **ions)


def octahedron(width: float) -> Sample:
    return solvated(boxVectors=[openmm.Vec3(*vector) * width for vector in OCTAHEDRON])


def random_ions(shape: Any, width: float, charged: int = 2000) -> Sample:
    """2,000 points anywhere in the box, whose mesh errors do not cancel as a neutral molecule's do."""
    system, force = openmm.System(), openmm.NonbondedForce()
    box = width * np.array(shape)
    system.setDefaultPeriodicBoxVectors(*box)
    force.setNonbondedMethod(force.PME)
    force.setCutoffDistance(0.9)
    for index in range(2000):
        system.addParticle(20)
        force.addParticle((-1) ** index * (index < charged), 1, 0)
    system.addForce(force)
    return system, np.random.default_rng(1).random((2000, 3)) @ box


def bare_protein(path: Path) -> Any:
    pdb = app.PDBFile(str(path))
    protein = app.Modeller(pdb.topology, pdb.positions)
    protein.delete([residue for residue in pdb.topology.residues() if residue.name in ("HOH", "Cl", "CL")])
    return protein


def salted_villin() -> Sample:
    return solvated(solute=VILLIN, padding=1.2, boxShape="dodecahedron", ionicStrength=1 * unit.molar)


def in_solvent(
    path: Path, model: str, copies: int = 1, cutoff: float | None = None, kappa: float = 0
) -> Sample:
    """Copies of a protein in implicit solvent, 6 nm apart. `kappa` is the salt's, in 1/nm."""
    protein, modeller = bare_protein(path), app.Modeller(app.Topology(), [])
    for k in range(copies):
        shift = openmm.Vec3(k // 4, k // 2 % 2, k % 2) * 6 * unit.nanometer
        modeller.add(protein.topology, [position + shift for position in protein.positions])
    system = app.ForceField("amber14-all.xml", f"implicit/{model}.xml").createSystem(
        modeller.topology,
        app.NoCutoff if cutoff is None else app.CutoffNonPeriodic,
        (cutoff or 1) * unit.nanometer,
        app.HBonds,
        hydrogenMass=1.5 * unit.dalton,
        implicitSolventKappa=kappa / unit.nanometer,
    )
    return system, in_nanometers(modeller.positions)


APOA1 = BUILT_IN["apoa1"]
BARE_DHFR = partial(Recipe, CONDA_EXAMPLES / "5dfr_minimized.pdb")
CHARMM36 = ("charmm36.xml", "charmm36/water.xml")
BUILDERS: dict[str, Callable[[], Sample]] = {
    **{name: recipe.build for name, recipe in BUILT_IN.items()},
    "apoa1-rf": replace(APOA1, method=app.CutoffPeriodic, cutoff=1.0).build,
    "apoa1-ljpme": replace(APOA1, method=app.LJPME).build,
    "apoa1-charmm": replace(APOA1, force_field=CHARMM36, cutoff=1.2, switch=1.0).build,
    "dhfr-allbonds": replace(BUILT_IN["dhfr"], constraints=app.AllBonds).build,
    "dhfr-vacuum": BARE_DHFR(("amber99sb.xml",), app.NoCutoff).build,
    "dhfr-obc": BARE_DHFR(("amber99sb.xml", "amber99_obc.xml"), app.CutoffNonPeriodic, 2.0).build,
    "dhfr-gbn2": BARE_DHFR(("amber99sb.xml", "implicit/gbn2.xml"), app.NoCutoff).build,
    "dhfr-obc-short": BARE_DHFR(("amber99sb.xml", "amber99_obc.xml"), app.CutoffNonPeriodic, 1.2).build,
    "villin-gbn2": partial(in_solvent, VILLIN, "gbn2"),
    "large-gbn2": partial(in_solvent, CONDA_EXAMPLES / "5dfr_minimized.pdb", "gbn2", copies=10),
    "large-obc2": partial(in_solvent, CONDA_EXAMPLES / "5dfr_minimized.pdb", "obc2", copies=10, cutoff=2.0),
    "medium-hct": partial(in_solvent, CONDA_EXAMPLES / "5dfr_minimized.pdb", "hct", copies=3, kappa=1.0),
    "beads": coarse.beads,
    "chains": custom.chains,
    "tiny-rf": partial(solvated, app.CutoffPeriodic, numAdded=500),
    "small": partial(solvated, numAdded=1000),
    "brine": partial(cube, 6.3, ionicStrength=1 * unit.molar),
    "octahedron": partial(octahedron, 7.0),
    "villin-salt": salted_villin,
    "ions": partial(random_ions, CUBE, 3.0),
    "ions-tiny": partial(random_ions, CUBE, 1.85),
    "ions-dilute": partial(random_ions, CUBE, 4.0, charged=40),
    "ions-octahedron": partial(random_ions, OCTAHEDRON, 4.0),
    "ions-dodecahedron": partial(random_ions, DODECAHEDRON, 4.0),
}
# NAME@VARIANT is that system, changed in this way.
VARIANTS: dict[str, Callable[..., Sample]] = {
    "shuffled": rearrange.shuffled,
    "ions-first": rearrange.ions_first,
    "droplet": rearrange.droplet,
    "2x2x3": partial(rearrange.repeated, counts=(2, 2, 3)),
    "walled": rearrange.walled,
    "alchemical": custom.alchemical,
    "tabulated": custom.tabulated,
}
TOO_LARGE_TO_STORE = {"2x2x3", "walled"}


def load(directory: Path, name: str) -> Sample:
    """Read a system from the directory, or build it and store it there."""
    path = directory / f"{name}.pickle.xz"
    if path.exists():
        stored: Sample = pickle.loads(lzma.decompress(path.read_bytes()))
        return stored
    base, _, variant = name.partition("@")
    if base not in BUILDERS or (variant and variant not in VARIANTS):
        raise SystemExit(
            f"No system {name}. Choose from {list(BUILDERS)}, with @ and one of {list(VARIANTS)}."
        )
    sample = VARIANTS[variant](*load(directory, base)) if variant else BUILDERS[base]()
    if variant not in TOO_LARGE_TO_STORE:
        directory.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lzma.compress(pickle.dumps(sample), preset=3))
    return sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("names", metavar="NAME[@VARIANT]", nargs="+")
    arguments = parser.parse_args()
    for name in arguments.names:
        print(f"{name}: {len(load(arguments.directory, name)[1])} atoms", flush=True)


if __name__ == "__main__":
    main()
