"""Variants of an Amber-style System: its atoms reordered, cut down, repeated or walled in."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import unit

from clusterpair._bench.systems import Positions, in_nanometers

Sample = tuple[openmm.System, Positions]

# For each force, the name in its get...Parameters and add... methods, and the atoms in one term.
TERMS = {
    openmm.HarmonicBondForce: ("Bond", 2),
    openmm.HarmonicAngleForce: ("Angle", 3),
    openmm.PeriodicTorsionForce: ("Torsion", 4),
    openmm.NonbondedForce: ("Exception", 2),
}
NONBONDED_SETTINGS = ("NonbondedMethod", "CutoffDistance", "EwaldErrorTolerance", "UseDispersionCorrection")


def box_of(system: openmm.System) -> Positions:
    return np.array([in_nanometers(vector) for vector in system.getDefaultPeriodicBoxVectors()])


def nonbonded_force_of(system: openmm.System) -> openmm.NonbondedForce:
    (force,) = (force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))
    return force


def molecule_labels(system: openmm.System) -> NDArray[np.int64]:
    """The first atom of each atom's molecule."""
    platform = openmm.Platform.getPlatformByName("Reference")
    labels = np.empty(system.getNumParticles(), dtype=np.int64)
    for atoms in openmm.Context(system, openmm.VerletIntegrator(1), platform).getMolecules():
        labels[list(atoms)] = min(atoms)
    return labels


def select(source: openmm.System, atoms: NDArray[np.int64], copies: int = 1) -> openmm.System:
    """A System of these atoms in this order, with the terms that lie among them, `copies` times over."""
    place = dict(zip(atoms.tolist(), itertools.count()))

    def rows(get: Callable[[int], Any], indices: Any) -> list[list[Any]]:
        return [[each._value if unit.is_quantity(each) else each for each in get(i)] for i in indices]

    def copy_terms(get: Callable[[int], Any], count: int, add: Callable[..., int], width: int) -> None:
        kept = [row for row in rows(get, range(count)) if all(atom in place for atom in row[:width])]
        terms = [([place[atom] for atom in row[:width]], row[width:]) for row in kept]
        for offset in range(0, copies * len(place), len(place)):
            for members, parameters in terms:
                add(*[atom + offset for atom in members], *parameters)

    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*box_of(source))
    for (mass,) in copies * rows(lambda atom: [source.getParticleMass(atom)], place):
        system.addParticle(mass)
    copy_terms(source.getConstraintParameters, source.getNumConstraints(), system.addConstraint, 2)
    for old in source.getForces():
        new = type(old)()
        if isinstance(old, openmm.NonbondedForce):
            for setting in NONBONDED_SETTINGS:
                getattr(new, f"set{setting}")(getattr(old, f"get{setting}")())
            for parameters in copies * rows(old.getParticleParameters, place):
                new.addParticle(*parameters)
        if not isinstance(old, openmm.CMMotionRemover):
            term, width = TERMS[type(old)]
            count = getattr(old, f"getNum{term}s")()
            copy_terms(getattr(old, f"get{term}Parameters"), count, getattr(new, f"add{term}"), width)
        system.addForce(new)
    return system


def shuffled(system: openmm.System, positions: Positions) -> Sample:
    order = np.random.default_rng(1).permutation(len(positions))
    return select(system, order), positions[order]


def ions_first(system: openmm.System, positions: Positions) -> Sample:
    labels = molecule_labels(system)
    order = np.argsort(np.bincount(labels)[labels] > 1, kind="stable")
    return select(system, order), positions[order]


def droplet(system: openmm.System, positions: Positions) -> Sample:
    """The molecules that reach into the box's inscribed sphere, in a box three times as wide."""
    box, labels = box_of(system), molecule_labels(system)
    distances = np.linalg.norm(positions - positions.mean(axis=0), axis=1)
    atoms = np.flatnonzero(np.isin(labels, labels[distances < 0.45 * box.diagonal().min()]))
    result = select(system, atoms)
    result.setDefaultPeriodicBoxVectors(*(3 * box))
    return result, positions[atoms]


def repeated(system: openmm.System, positions: Positions, counts: tuple[int, int, int]) -> Sample:
    box = box_of(system)
    shifts = np.array(list(np.ndindex(*counts))) @ box
    result = select(system, np.arange(len(positions)), len(shifts))
    result.setDefaultPeriodicBoxVectors(*(box * np.array(counts)[:, None]))
    return result, np.concatenate([positions + shift for shift in shifts])


def walled(system: openmm.System, positions: Positions) -> Sample:
    """Add three fixed, charged layers of atoms above the solvent. Every pair of them is excluded."""
    spacing, layers, clearance = 0.15, 3, 0.3
    box = box_of(system)
    side = round(box[0, 0] / spacing)
    sites = np.array(list(np.ndindex(side, side, layers)))
    wall = sites * [box[0, 0] / side, box[1, 1] / side, spacing] + [0, 0, positions[:, 2].max() + clearance]
    box[2, 2] = wall[:, 2].max() + clearance - positions[:, 2].min()
    system.setDefaultPeriodicBoxVectors(*box)
    force = nonbonded_force_of(system)
    for site in sites:
        system.addParticle(0)
        force.addParticle(0.05 * (-1) ** int(site.sum()), 0.3, 0.05)
    # Atoms bonded to one hub all exclude each other. This keeps millions of calls out of Python.
    hub = len(positions)
    force.createExceptionsFromBonds([(hub, hub + i) for i in range(1, len(wall))], 0, 0)
    return system, np.concatenate([positions, wall])
