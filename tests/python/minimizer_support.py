"""Contexts whose minimizer is the engine's, and Reference's verdict on where they end."""

import functools
import re
import warnings
from pathlib import Path

import numpy as np
import openmm
import pytest
from openmm import app

import clusterpair
from support import create_context, plain, positions_of, reference_for


def minimize(context, *arguments, warning=None):
    """There must be no warning but the one that matches."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        openmm.LocalEnergyMinimizer.minimize(context, *arguments)
    texts = [str(each.message) for each in caught]
    assert len(texts) == bool(warning) and all(re.search(warning, text) for text in texts), texts


def minimizer_entry(context):
    (entry,) = [
        e for e in clusterpair.describe(context, everything=True) if e["kind"] == "LocalEnergyMinimizer"
    ]
    return entry


def minimizing_context(system, positions, precision="mixed", integrator=None, **properties):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENMM_CLUSTERPAIR", "1")
        context = create_context(system, positions, "OpenCL", integrator, Precision=precision, **properties)
    assert minimizer_entry(context)["engine"] == "clusterpair"
    context.computeVirtualSites()
    return context


@functools.cache
def _villin():
    return app.PDBFile(str(Path(app.__file__).parent / "data/test.pdb"))


def peptide(files=("amber14-all.xml",), waters=0, **options):
    """Six residues of villin, with rigid bonds to hydrogen, and the waters nearest to them."""
    model = app.Modeller(_villin().topology, _villin().positions)
    residues, positions = list(model.topology.residues()), np.array(plain(model.positions))
    places = np.array([positions[next(residue.atoms()).index] for residue in residues])
    nearest = np.argsort(np.linalg.norm(places - places[2], axis=1))
    kept = residues[:6] + [residues[i] for i in nearest if residues[i].name == "HOH"][:waters]
    # The next residue's nitrogen becomes the terminal oxygen.
    end = next(atom for atom in residues[6].atoms() if atom.name == "N")
    topology, atoms = app.Topology(), []
    chain = topology.addChain()
    for residue in kept:
        copy = topology.addResidue(residue.name, chain if residue.name != "HOH" else topology.addChain())
        for atom in residue.atoms():
            topology.addAtom(atom.name, atom.element, copy)
            atoms.append(atom.index)
        if residue is residues[5]:
            topology.addAtom("OXT", app.element.oxygen, copy)
            atoms.append(end.index)
    topology.createStandardBonds()
    model = app.Modeller(topology, [openmm.Vec3(*x) for x in positions[atoms]] * openmm.unit.nanometer)
    force_field = app.ForceField(*files)
    model.addExtraParticles(force_field)
    system = force_field.createSystem(model.topology, **{"constraints": app.HBonds, **options})
    return system, np.array(plain(model.positions)), model.topology


def masses_of(system):
    return np.array([plain(system.getParticleMass(i)) for i in range(system.getNumParticles())])


def free_force(context, groups=-1):
    """Reference's root mean square force on a degree of freedom. It also checks the constraints."""
    system, positions = context.getSystem(), positions_of(context)
    is_mobile = masses_of(system) > 0
    rows = []
    for a, b, length in map(system.getConstraintParameters, range(system.getNumConstraints())):
        if is_mobile[a]:
            assert np.linalg.norm(positions[a] - positions[b]) == pytest.approx(plain(length), rel=1e-5)
            rows.append(np.zeros_like(positions))
            rows[-1][[a, b]] = np.outer([1, -1], positions[a] - positions[b])
    forces = reference_for(context, groups).forces[is_mobile].ravel()
    normals = np.array([row[is_mobile].ravel() for row in rows]).reshape(-1, len(forces)).T
    along, _, rank, _ = np.linalg.lstsq(normals, forces, rcond=1e-9)
    return np.linalg.norm(forces - normals @ along) / np.sqrt(len(forces) - rank)


class Recorder(openmm.MinimizationReporter):
    """`action` gets the iteration, and returns whether to stop."""

    def __init__(self, action=lambda iteration: False):
        super().__init__()
        self.action, self.reports = action, []

    def report(self, iteration, x, grad, args):
        assert iteration == len(self.reports)
        self.reports.append(
            {"x": np.array(x).reshape(-1, 3), "grad": np.array(grad).reshape(-1, 3), **dict(args)}
        )
        return bool(self.action(iteration))
