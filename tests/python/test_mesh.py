"""The Coulomb mesh that the engine chooses where the user has set no grid."""

from pathlib import Path

import numpy as np
import openmm
import pytest
from openmm import app

import clusterpair
from ensemble_support import Twins, member
from support import (
    TOLERANCE,
    assert_agree,
    assert_same_bits,
    create_context,
    engine_context,
    evaluate,
    plain,
    reference_for,
    through_xml,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*uses the Reference platform")

RECIPROCAL = 1


@pytest.fixture(autouse=True)
def _enabled(_plain_forces_stay_on_openmm):
    clusterpair.enable()


def solvated(name="tip3p.pdb", method=app.PME):
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / name))
    force_field = app.ForceField("amber14/protein.ff14SB.xml", "amber14/tip3p.xml")
    system = force_field.createSystem(pdb.topology, method, 0.9)
    (force,) = (force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))
    force.setReciprocalSpaceForceGroup(RECIPROCAL)
    return system, force, np.array(plain(pdb.positions))


def mesh_of(context, key="coulomb_mesh"):
    mesh = clusterpair.describe(context)[0][key]
    return mesh["size"], mesh["curvature"]


@pytest.mark.parametrize(("name", "size"), [("tip3p.pdb", [24, 24, 24]), ("test.pdb", [40, 35, 30])])
def test_coarser_grid_is_no_less_accurate(name, size):
    system, force, positions = solvated(name)
    ours = engine_context(system, positions, "mixed")
    assert mesh_of(ours) == (size, pytest.approx(0.0376, abs=1e-4))
    alpha, *sizes = force.getPMEParametersInContext(ours)
    references = []
    for refinement in 1, 3:
        force.setPMEParameters(alpha, *(refinement * size for size in sizes))
        references.append(evaluate(create_context(system, positions, "Reference"), {RECIPROCAL}))
    openmms, exact = references
    error, limit = (
        np.linalg.norm(each.forces - exact.forces) for each in (evaluate(ours, {RECIPROCAL}), openmms)
    )
    assert 0.3 * limit < error < limit


def test_reported_grid_is_openmms_and_gives_openmms_values_once_it_is_set():
    system, force, positions = solvated()
    context = engine_context(system, positions, "double")
    chosen = evaluate(context)
    alpha, *sizes = force.getPMEParametersInContext(context)
    assert sizes == [27, 27, 27] and force.getPMEParameters()[1:] == [0, 0, 0]
    expected = reference_for(context)
    assert_agree(chosen, expected, force.getEwaldErrorTolerance() / 5)
    force.setPMEParameters(alpha, *sizes)
    context.reinitialize(preserveState=True)
    assert mesh_of(context) == (sizes, 0)
    assert_agree(evaluate(context), expected, TOLERANCE["double"])


def test_dispersion_mesh_stays_openmms():
    system, force, positions = solvated(method=app.LJPME)
    context = engine_context(system, positions, "mixed")
    assert mesh_of(context)[0] == [24, 24, 24]
    assert mesh_of(context, "dispersion_mesh") == (force.getLJPMEParametersInContext(context)[1:], 0)
    assert_agree(evaluate(context), reference_for(context), force.getEwaldErrorTolerance() / 5)


def test_choice_outlasts_updates_files_and_checkpoints():
    system, force, positions = solvated()
    context = engine_context(system, positions, "mixed")
    checkpoint, expected = context.createCheckpoint(), evaluate(context)
    resumed = engine_context(through_xml(system), 0.9 * positions, "mixed")
    resumed.loadCheckpoint(checkpoint)
    assert_same_bits(evaluate(resumed), expected)
    force.setEwaldErrorTolerance(1e-5)  # which an update ignores
    force.setParticleParameters(0, -0.8, 0.3, 0.6)
    force.updateParametersInContext(context)
    assert evaluate(context).energy != expected.energy and mesh_of(context) == mesh_of(resumed)


def test_members_with_the_same_grid_keep_their_own_windows():
    def make(k):
        system, force, positions = solvated()
        if k:
            force.setPMEParameters(np.sqrt(-np.log(1e-3)) / 0.9, 24, 24, 24)
        return member((system, positions), openmm.VerletIntegrator(0.002), precision="double")

    twins = Twins(make)
    assert [mesh_of(context)[1] > 0 for context in twins.members] == [True, False]
    twins.step(5, tolerance=1e-8)
