"""Starting structures with clashes: seeded damage to a small protein, and what Modeller really builds."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import openmm
from openmm import app, unit

from clusterpair._bench.systems import AMBER14, Positions, in_nanometers

VILLIN = Path(app.__file__).parent / "data/test.pdb"
Generator = np.random.Generator


@dataclass(frozen=True)
class Start:
    system: openmm.System
    positions: Positions
    centres: np.ndarray  # the four neighbours of each tetrahedral carbon with at most one hydrogen
    hands: np.ndarray  # as they were before any damage

    @staticmethod
    def of(model: app.Modeller, files: tuple[str, ...] = AMBER14) -> "Start":
        method = app.PME if model.topology.getPeriodicBoxVectors() else app.NoCutoff
        system = app.ForceField(*files).createSystem(model.topology, method, 0.9, constraints=app.HBonds)
        atoms, neighbours = list(model.topology.atoms()), neighbours_in(model.topology)
        centres = np.array(
            [
                around
                for atom, around in zip(atoms, neighbours, strict=True)
                if atom.element == app.element.carbon
                and len(around) == 4
                and sum(atoms[i].element == app.element.hydrogen for i in around) <= 1
            ]
        )
        positions = in_nanometers(model.positions)
        return Start(system, positions, centres, hands_of(centres, positions))

    def moved_to(self, positions: Positions) -> "Start":
        return replace(self, positions=positions)

    def count_inverted(self, positions: Positions) -> int:
        return int(np.sum(hands_of(self.centres, positions) != self.hands))


def hands_of(centres: np.ndarray, positions: Positions) -> np.ndarray:
    corners = positions[centres]
    return np.asarray(np.linalg.det(corners[:, 1:] - corners[:, :1]) > 0)


def neighbours_in(topology: app.Topology) -> list[list[int]]:
    neighbours: list[list[int]] = [[] for _ in topology.atoms()]
    for first, second in topology.bonds():
        neighbours[first.index].append(second.index)
        neighbours[second.index].append(first.index)
    return neighbours


def dry_villin() -> app.Modeller:
    pdb = app.PDBFile(str(VILLIN))
    model = app.Modeller(pdb.topology, pdb.positions)
    model.delete([residue for residue in model.topology.residues() if residue.name in ("HOH", "Cl", "CL")])
    model.topology.setPeriodicBoxVectors(None)
    return model


def rotated(positions: Positions, pivot: np.ndarray, axis: np.ndarray, angle: float) -> Positions:
    arms, axis = positions - pivot, axis / np.linalg.norm(axis)
    along = np.outer(arms @ axis, axis)
    return np.asarray(pivot + along + (arms - along) * np.cos(angle) + np.cross(axis, arms) * np.sin(angle))


def tumbled(positions: Positions, rng: Generator) -> Positions:
    return rotated(positions, positions.mean(axis=0), rng.normal(size=3), rng.uniform(0, 2 * np.pi))


def tumbled_villin(rng: Generator) -> app.Modeller:
    random.seed(int(rng.integers(2**31)))  # Modeller draws from Python's generator
    model = dry_villin()
    positions = tumbled(in_nanometers(model.positions), rng)
    model.positions = [openmm.Vec3(*x) for x in positions - positions.mean(axis=0)] * unit.nanometer
    return model


def shaken(rngs: list[Generator]) -> list[Start]:
    """Every coordinate is off by about 0.02 to 0.05 nm, as in a poor prediction."""
    start = Start.of(dry_villin())
    shape = start.positions.shape
    return [start.moved_to(start.positions + rng.normal(0, rng.uniform(0.02, 0.05), shape)) for rng in rngs]


def twisted(rngs: list[Generator]) -> list[Start]:
    """Each side chain is turned at random about its first bond."""
    model = dry_villin()
    start, copies = Start.of(model), []
    backbone = {"N", "H", "H2", "H3", "CA", "HA", "C", "O", "OXT"}
    for rng in rngs:
        positions = start.positions.copy()
        for residue in model.topology.residues():
            atoms = {atom.name: atom.index for atom in residue.atoms()}
            if residue.name not in ("GLY", "PRO"):
                chain, pivot = [atoms[name] for name in atoms if name not in backbone], positions[atoms["CA"]]
                axis = positions[atoms["CB"]] - pivot
                positions[chain] = rotated(positions[chain], pivot, axis, rng.uniform(0, 2 * np.pi))
        copies.append(start.moved_to(positions))
    return copies


def docked(rngs: list[Generator]) -> list[Start]:
    """Two proteins in a random pose, with their centres only 1.2 to 2 nm apart."""
    model, other = dry_villin(), dry_villin()
    model.add(other.topology, other.positions)
    start, first, poses = Start.of(model), in_nanometers(other.positions), []
    for rng in rngs:
        direction = rng.normal(size=3)
        shift = direction * rng.uniform(1.2, 2) / np.linalg.norm(direction)
        poses.append(start.moved_to(np.concatenate([first, tumbled(first, rng) + shift])))
    return poses


def flooded(rngs: list[Generator]) -> list[Start]:
    """Twenty waters lie from 0.001 to 0.1 nm from atoms of the protein."""
    model = dry_villin()
    protein = in_nanometers(model.positions)
    pdb = app.PDBFile(str(VILLIN))
    waters = app.Modeller(pdb.topology, pdb.positions)
    kept = [residue for residue in waters.topology.residues() if residue.name == "HOH"][:20]
    waters.delete([residue for residue in waters.topology.residues() if residue not in kept])
    model.add(waters.topology, waters.positions)
    start, floods = Start.of(model), []
    for rng in rngs:
        molecules = in_nanometers(waters.positions).reshape(-1, 3, 3)
        gaps = rng.normal(size=(len(kept), 3))
        gaps *= (10 ** rng.uniform(-3, -1, len(kept)) / np.linalg.norm(gaps, axis=1))[:, None]
        places = rng.choice(protein, len(kept), replace=False) + gaps
        molecules += (places - molecules[:, 0])[:, None]
        floods.append(start.moved_to(np.concatenate([protein, molecules.reshape(-1, 3)])))
    return floods


def with_hydrogens(rng: Generator) -> Start:
    model = tumbled_villin(rng)
    model.delete([atom for atom in model.topology.atoms() if atom.element == app.element.hydrogen])
    model.addHydrogens(platform=openmm.Platform.getPlatformByName("CPU"))
    return Start.of(model)


def in_solvent(rng: Generator) -> Start:
    model, files = tumbled_villin(rng), ("amber14/protein.ff14SB.xml", "amber14/tip4pew.xml")
    model.addSolvent(app.ForceField(*files), "tip4pew", padding=1.0, ionicStrength=0.15 * unit.molar)
    return Start.of(model, files)


def in_membrane(rng: Generator) -> Start:
    model = tumbled_villin(rng)
    model.addMembrane(app.ForceField(*AMBER14), minimumPadding=0.5)
    return Start.of(model)


KINDS: dict[str, Callable[[list[Generator]], list[Start]]] = {
    "shaken": shaken,
    "twisted": twisted,
    "docked": docked,
    "flooded": flooded,
    "hydrogens": lambda rngs: list(map(with_hydrogens, rngs)),
    "solvent": lambda rngs: list(map(in_solvent, rngs)),
    "membrane": lambda rngs: list(map(in_membrane, rngs)),
}
