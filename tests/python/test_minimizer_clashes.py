"""The engine's minimizer on starts whose forces or energies no number holds."""

import numpy as np
import openmm
import pytest

from host_support import moving_system
from minimizer_support import Recorder, free_force, minimize, minimizing_context, peptide
from support import on_gpu, positions_of, reference_for

PRECISIONS = ["single", "mixed", on_gpu("double")]


def alpha_carbon_hands(topology, positions):
    names = [{atom.name: atom.index for atom in residue.atoms()} for residue in topology.residues()]
    corners = positions[[[each[name] for name in ("HA", "N", "C", "CB")] for each in names if "HA" in each]]
    return np.sign(np.linalg.det(corners[:, 1:] - corners[:, :1])).tolist()


@pytest.mark.parametrize("precision", PRECISIONS)
def test_waters_get_out_of_a_peptide_and_leave_its_hands(precision):
    system, positions, topology = peptide(("amber14-all.xml", "amber14/tip4pew.xml"), waters=20)
    context, size = minimizing_context(system, positions, precision), len(positions) - 80
    for seed, gap in enumerate([0, 1e-5, 1e-3, 0.01, 0.03, 0.1]):
        random, start = np.random.default_rng(seed), positions.copy()
        waters = start[size:].reshape(20, 4, 3)[:4]
        waters += (
            random.choice(start[:size], 4, replace=False) + random.normal(0, gap, (4, 3)) - waters[:, 0]
        )[:, None]
        context.setPositions(start)
        minimize(context)
        assert free_force(context) < 10 and reference_for(context).energy < 0
        assert alpha_carbon_hands(topology, positions_of(context)) == alpha_carbon_hands(topology, positions)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_clash_in_a_bonded_force_whose_sums_wrap_round(precision):
    system, walls = openmm.System(), openmm.CustomBondForce("(0.3/r)^12 + 10*r^2")
    for pair in range(30):
        walls.addBond(system.addParticle(1), system.addParticle(1))
        walls.addBond(2 * pair, (2 * pair + 3) % 60)
    system.addForce(walls)
    context = minimizing_context(system, np.random.default_rng(0).normal(0, 0.02, (60, 3)), precision)
    minimize(context, 1)
    assert free_force(context) < 1


@pytest.mark.parametrize("gap", [0.03, 0.005])
def test_a_hydrogen_without_a_radius_does_not_collapse_onto_a_charge(gap):
    """Its bond holds it away, once they are 0.05 nm apart."""
    system, charges, bond = openmm.System(), openmm.NonbondedForce(), openmm.HarmonicBondForce()
    for mass, charge in (0, 0), (1, 0.4), (0, -0.5):
        system.addParticle(mass)
        charges.addParticle(charge, 1, 0)
    bond.addBond(0, 1, 0.1, 5e4)
    system.addForce(charges)
    system.addForce(bond)
    context = minimizing_context(system, [(0, 0, 0), (0.4 - gap, 0, 0), (0.4, 0, 0)])
    minimize(context)
    assert free_force(context) < 10 and np.linalg.norm(positions_of(context)[1]) < 0.12


def test_charges_that_nothing_holds_apart_get_a_warning():
    system, charges = openmm.System(), openmm.NonbondedForce()
    for charge in 1, -1:
        system.addParticle(1)
        charges.addParticle(charge, 1, 0)
    system.addForce(charges)
    context = minimizing_context(system, [(0, 0, 0), (0.3, 0.1, 0)])
    minimize(context, warning="collapsed")
    assert np.isfinite(positions_of(context)).all()


def test_forces_that_no_move_tames_leave_the_start():
    system = openmm.System()
    system.addParticle(1)
    system.addForce(openmm.PythonForce(lambda state: (0.0, np.full((1, 3), 1.5e9))))
    context = minimizing_context(system, [(1, 2, 3)])
    minimize(context, warning="no further|no minimum")
    assert positions_of(context).tolist() == [[1, 2, 3]]


def test_a_saturated_force_is_not_taken_for_a_small_one():
    system, _, positions = moving_system()
    positions[-1] = positions[-2] + [0.01, 0, 0]
    context = minimizing_context(system, positions)
    minimize(context, 1e10)
    assert free_force(context) < 1e10


def test_a_few_iterations_relieve_all_clashes_at_once():
    system, _, positions = moving_system()
    positions[-6::2] = positions[-7:-1:2] + np.outer([0, 1e-3, 0.05], [1, 0, 0])
    context, reporter = minimizing_context(system, positions), Recorder()
    minimize(context, 10, 10, reporter)
    assert np.isfinite([report["system energy"] for report in reporter.reports]).all()
    assert len(reporter.reports) == 10 and np.abs(reference_for(context).forces).max() < 1e5


def test_a_clash_between_fixed_particles_does_not_hold_up_the_rest():
    system, _, positions = moving_system()
    for ion in 233, 234:
        system.setParticleMass(ion, 0)
    positions[-1] = positions[-2] + [0.005, 0, 0]
    for seed in range(4):
        shaken = positions + np.random.default_rng(seed).normal(0, 1e-4, positions.shape)
        context = minimizing_context(system, shaken)
        minimize(context, 30)
        assert free_force(context) < 30


def test_hydrogens_on_top_of_their_atoms_find_their_places():
    system, positions, _ = peptide(("amber14-all.xml", "amber14/tip4pew.xml"), waters=20)
    for index in range(0, 40, 8):
        first, second, _ = system.getConstraintParameters(index)
        hydrogen, heavy = sorted([first, second], key=system.getParticleMass)
        positions[hydrogen] = positions[heavy]
    context = minimizing_context(system, positions)
    minimize(context)
    assert free_force(context) < 10


@pytest.mark.parametrize("cause", ["position", "formula", "fixed"])
def test_a_start_that_no_move_mends_raises_and_stays(cause):
    system, _, positions = moving_system()
    if cause == "formula":
        force = openmm.CustomExternalForce("sqrt(x - 100)")
        force.addParticle(3)
        system.addForce(force)
    if cause == "fixed":
        positions[-1] = positions[-2]
        for ion in 233, 234:
            system.setParticleMass(ion, 0)
    context = minimizing_context(system, positions)
    if cause == "position":
        positions[7] = np.nan
        context.setPositions(positions)
    start = positions_of(context)
    with pytest.raises(openmm.OpenMMException, match="starting point is infinite or NaN"):
        minimize(context)
    assert np.array_equal(positions_of(context), start, equal_nan=True)
