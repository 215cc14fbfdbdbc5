"""Bonds, angles and torsions on the engine, against the Reference platform."""

import numpy as np
import openmm
import pytest

import clusterpair
from host_support import STEPS_TO_REORDER, approach_reordering, atom_order, moving_system
from step_support import integrator_entry
from support import (
    assert_agree,
    assert_same_bits,
    create_context,
    engine_context,
    evaluate,
    plain,
    reference_for,
)

ATOMS = 235


def random_terms():
    """A coiled chain. Single precision holds its positions and parameters exactly."""
    random = np.random.default_rng(1)

    def draw(low, high):
        return float(np.float32(random.uniform(low, high)))

    system = openmm.System()
    forces = openmm.HarmonicBondForce(), openmm.HarmonicAngleForce(), openmm.PeriodicTorsionForce()
    for group, force in zip((0, 5, 31), forces, strict=True):
        force.setForceGroup(group)
        system.addForce(force)
    for i in range(ATOMS):
        system.addParticle(12)
        a, b, c, d = (np.arange(4) + i) % ATOMS
        forces[0].addBond(b, a, draw(0.1, 0.2), draw(1e3, 1e4))
        forces[1].addAngle(a, b, c, draw(1.5, np.pi), draw(100, 500))
        for periodicity in 1 + i % 7, 2:
            forces[2].addTorsion(a, b, c, d, periodicity, draw(-np.pi, np.pi), draw(-10, 10))
    turns = 1.7 * np.arange(ATOMS)
    helix = 0.1 * np.stack([np.cos(turns), np.sin(turns), np.sin(turns / 17)], axis=1)
    return system, forces, (helix + random.uniform(-0.02, 0.02, helix.shape)).astype(np.float32).astype(float)


def bonded_entries(context):
    return integrator_entry(context)["bonded_forces"]


@pytest.fixture
def bonded_context(monkeypatch):
    def create(system, positions, precision="mixed"):
        monkeypatch.setenv("OPENMM_CLUSTERPAIR", "1")
        context = create_context(system, positions, "OpenCL", Precision=precision)
        assert [entry["engine"] for entry in bonded_entries(context)] == ["clusterpair"] * 3
        return context

    return create


@pytest.mark.parametrize(("precision", "tolerance"), [("single", 1e-5), ("mixed", 1e-5), ("double", 1e-9)])
def test_each_group_matches_reference(bonded_context, precision, tolerance):
    system, _, positions = random_terms()
    context = bonded_context(system, positions, precision)
    for groups in {0}, {5}, {31}, {0, 5, 31}:
        assert_agree(evaluate(context, groups), reference_for(context, groups), tolerance)
    assert_same_bits(evaluate(context), evaluate(bonded_context(system, positions, precision)))
    assert evaluate(context, {1}).energy == 0


def test_updates_before_and_after_the_first_evaluation(bonded_context):
    system, (bonds, angles, torsions), positions = random_terms()
    context = bonded_context(system, positions)
    for index in 3, 200:
        bonds.setBondParameters(index, *bonds.getBondParameters(index)[:2], 0.5, 2e4)
        angles.setAngleParameters(index, *angles.getAngleParameters(index)[:3], 0.5, 900)
        torsions.setTorsionParameters(index, *torsions.getTorsionParameters(index)[:4], 11, 0.5, 300)
        for force in bonds, angles, torsions:
            force.updateParametersInContext(context)
            force.updateParametersInContext(context)  # with nothing changed
        assert_agree(evaluate(context), reference_for(context))
    angles.addAngle(0, 1, 5, 1, 1)
    with pytest.raises(openmm.OpenMMException, match="number of angles has changed"):
        angles.updateParametersInContext(context)


def test_atoms_in_a_line_or_in_one_place_feel_no_bending(bonded_context):
    system, _, positions = random_terms()
    for line in np.outer(np.arange(ATOMS), [0.125, 0, 0]), 0 * positions:
        forces = evaluate(bonded_context(system, line), {5, 31}).forces
        assert not forces.any()


def test_only_periodic_terms_take_nearest_images(bonded_context):
    system, forces, positions = random_terms()
    box = np.array([[1, 0, 0], [0.25, 1, 0], [-0.25, 0.5, 1]])
    system.setDefaultPeriodicBoxVectors(*box)
    positions += np.random.default_rng(2).integers(-2, 3, positions.shape) @ box
    for plain_one in range(2):
        for index, force in enumerate(forces):
            force.setUsesPeriodicBoundaryConditions(index != plain_one)
        context = bonded_context(system, positions, "double")
        for groups in {0}, {5}, {31}:
            assert_agree(evaluate(context, groups), reference_for(context, groups), 1e-9)


def test_a_changed_molecule_is_no_longer_swapped_with_the_others():
    system, _, positions = moving_system()
    bonds = system.getForce(1)
    context = engine_context(system, positions, "mixed")
    assert [entry["engine"] for entry in bonded_entries(context)] == ["clusterpair"]
    assert atom_order(context)[:4] != [0, 1, 2, 3]
    bonds.setBondParameters(0, 0, 1, 0.125, 5e4)
    bonds.updateParametersInContext(context)
    approach_reordering(context)
    context.getIntegrator().step(STEPS_TO_REORDER)
    assert atom_order(context)[:4] == [0, 1, 2, 3]
    assert_agree(evaluate(context, {1}), reference_for(context, {1}), 1e-3)


@pytest.mark.parametrize("strength", [np.nan, np.inf, 1e30])
@pytest.mark.parametrize("copies", [1, 2 * 128], ids=["one tile", "several tiles"])
def test_a_force_that_no_integer_holds_cannot_pass_for_right(strength, copies):
    system, positions = openmm.System(), [(0, 0, 0), (0.2, 0, 0), (0.4, 0, 0)]
    bonds = openmm.HarmonicBondForce()
    for _ in positions:
        system.addParticle(12)
    for _ in range(copies):
        bonds.addBond(0, 1, 0.1, strength)
    bonds.addBond(1, 2, 0.1, 1000)
    system.addForce(bonds)
    clusterpair.enable()
    context = create_context(system, positions, "OpenCL")
    assert integrator_entry(context)["bonded_forces"][0]["engine"] == "clusterpair"
    forces = plain(context.getState(forces=True).getForces(asNumpy=True))[:, 0]
    assert (np.abs(forces[:2]) > 1e8).all() and forces[2] == pytest.approx(-100)
