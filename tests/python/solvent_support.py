"""Systems in implicit solvent."""

import functools
from pathlib import Path

import numpy as np
import openmm
from openmm import app, unit

from support import plain

Born = openmm.CustomGBForce
MODELS = ["hct", "obc1", "obc2", "gbn", "gbn2"]
METHODS = [app.NoCutoff, app.CutoffNonPeriodic, app.CutoffPeriodic]
SOLVENT = 1  # its force group


@functools.cache
def _peptides(residue_count, copies):
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
    one = app.Modeller(pdb.topology, pdb.positions)
    one.delete(list(one.topology.residues())[residue_count:])
    model = app.Modeller(app.Topology(), [])
    for k in range(copies):
        model.add(one.topology, [x + openmm.Vec3(0, 0, 2.6 * k) * unit.nanometer for x in one.positions])
    model.topology.setPeriodicBoxVectors([(3.6, 0, 0), (0.5, 3.5, 0), (-0.7, 0.9, 3.7)])
    return model


def protein(model="gbn2", method=app.NoCutoff, residue_count=35, copies=1, nonbondedCutoff=1.3, **options):
    """Villin, or its first residues. The model "builtin" is a GBSAOBCForce."""
    peptides = _peptides(residue_count, copies)
    field = app.ForceField(
        "amber99sb.xml", "amber99_obc.xml" if model == "builtin" else f"implicit/{model}.xml"
    )
    system = field.createSystem(
        peptides.topology,
        method,
        nonbondedCutoff * unit.nanometer,
        app.HBonds,
        ignoreExternalBonds=True,
        **options,
    )
    solvent_of(system).setForceGroup(SOLVENT)
    return system, np.array(plain(peptides.positions), dtype=np.float32).astype(float)


def solvent_of(system):
    (force,) = (f for f in system.getForces() if isinstance(f, Born | openmm.GBSAOBCForce))
    return force


def add_born(system, source, values, terms, cutoff=0.9, **global_parameters):
    """With the source's method and exclusions, and the parameters q, sigma, epsilon and kind, from 0 to 2."""
    force = Born()
    force.setNonbondedMethod(min(source.getNonbondedMethod(), Born.CutoffPeriodic))
    force.setCutoffDistance(cutoff)
    for name in ("q", "sigma", "epsilon", "kind"):
        force.addPerParticleParameter(name)
    for name, value in global_parameters.items():
        force.addGlobalParameter(name, value)
        force.addEnergyParameterDerivative(name)
    for value in values:
        force.addComputedValue(*value)
    for term in terms:
        force.addEnergyTerm(*term)
    for i in range(source.getNumParticles()):
        force.addParticle([*map(plain, source.getParticleParameters(i)), i % 4 % 3])
    for i in range(source.getNumExceptions()):
        force.addExclusion(*source.getExceptionParameters(i)[:2])
    system.addForce(force)
    return force
