"""Queries and reporters answer for the Context, whatever has happened to its System since."""

import io
import types

import numpy as np
import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce, EnergyTermsReporter, InteractionEnergyReporter, PressureReporter
from custom_support import LENNARD_JONES, add_custom, enabled_context
from host_support import moving_system, plain_copy
from samples import ATOMS, TRICLINIC_BOX
from support import create_context, engine_context, plain

GROUPS = [range(8)], [range(8, ATOMS)]


def weigh(system):
    for atom in range(ATOMS):
        system.setParticleMass(atom, atom % 3)


def add_particle(system):
    system.addParticle(1)
    system.addConstraint(0, ATOMS, 0.1)


def add_site(system):
    system.setVirtualSite(ATOMS - 1, openmm.TwoParticleAverageSite(0, 8, 0.5, 0.5))


def add_forces(system):
    add_custom(system, system.getForce(0), "r")
    system.addForce(ClusterPairForce())


def remove_forces(system):
    while system.getNumForces() > 0:
        system.removeForce(0)


EDITS = {
    "masses": weigh,
    "a particle": add_particle,
    "a constraint": lambda system: system.addConstraint(0, 40, 1),
    "a bond": lambda system: system.getForce(1).addBond(0, 40, 1, 10),
    "an angle between molecules": lambda system: system.getForce(3).addAngle(0, 1, 40, 2, 10),
    "a site": add_site,
    "no box": lambda system: [system.getForce(i).setNonbondedMethod(0) for i in (0, 2)],
    "a force group": lambda system: system.getForce(4).setForceGroup(0),
    "more forces": add_forces,
    "no forces": remove_forces,
    "accelerate": clusterpair.accelerate,
    "restore": clusterpair.restore,
}


def create(is_plain):
    system, force, positions = moving_system(box=TRICLINIC_BOX)
    add_custom(system, force, LENNARD_JONES).setUseLongRangeCorrection(True)
    wall = openmm.CustomExternalForce("z^2")
    wall.addParticle(0)
    wall.setForceGroup(4)
    system.addForce(openmm.HarmonicAngleForce())
    system.addForce(wall)
    system = plain_copy(system) if is_plain else system
    context = enabled_context(system, positions, "single")
    context.getIntegrator().setIntegrationForceGroups({0, 1})
    context.setVelocitiesToTemperature(300, 1)
    return system, context


def answers(context):
    file, simulation = io.StringIO(), types.SimpleNamespace(context=context, currentStep=0)
    for reporter in (
        PressureReporter(file, 1, center_of_mass=True),
        InteractionEnergyReporter(file, 1, *GROUPS),
        EnergyTermsReporter(file, 1),
    ):
        reporter.report(simulation, context.getState())
    assert "nan" not in file.getvalue()
    return file.getvalue(), plain(clusterpair.virial(context)).tolist(), clusterpair.energy_terms(context)


@pytest.fixture(scope="module")
def unedited():
    return {is_plain: answers(create(is_plain)[1]) for is_plain in (False, True)}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_before_the_first_query_changes_no_answer(unedited, name):
    is_plain = name in ("accelerate", "more forces")
    system, context = create(is_plain)
    EDITS[name](system)
    assert answers(context) == unedited[is_plain]
    assert clusterpair.describe(context, everything=True)[-1]["kind"] == "VerletIntegrator"


def test_reinitialize_takes_the_edits():
    system, context = create(False)
    before = clusterpair.pressure_tensor(context)
    for atom in range(ATOMS):
        system.setParticleMass(atom, 28)
    state = context.getState(positions=True, velocities=True)
    context.reinitialize()
    context.setPositions(state.getPositions())
    at_rest = clusterpair.pressure_tensor(context)
    context.setVelocities(state.getVelocities())
    flow = plain(clusterpair.pressure_tensor(context) - at_rest)
    assert np.trace(flow) > 0
    assert flow == pytest.approx(2 * plain(before - at_rest), abs=1e-3 * np.trace(flow))


def test_a_force_that_has_left_the_system_is_still_refused():
    system, _, positions = moving_system(box=TRICLINIC_BOX)
    wall = openmm.CustomExternalForce("z^2")
    wall.addParticle(0)
    system.addForce(wall)
    context = engine_context(system, positions)
    system.removeForce(2)
    with pytest.raises(openmm.OpenMMException, match="'CustomExternalForce' is no pair force"):
        clusterpair.pressure_tensor(context)


def test_another_platform_is_still_described_without_a_removed_force():
    system, _, positions = moving_system(box=TRICLINIC_BOX)
    context = create_context(system, positions, "Reference")
    system.removeForce(1)
    with pytest.raises(openmm.OpenMMException, match="this Context uses Reference"):
        clusterpair.pressure_tensor(context)
