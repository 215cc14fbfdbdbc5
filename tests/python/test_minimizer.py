"""LocalEnergyMinimizer on the engine: where it ends, for every kind of System."""

from pathlib import Path

import numpy as np
import openmm
import pytest
from openmm import app

from host_support import moving_system
from minimizer_support import Recorder, free_force, minimize, minimizer_entry, minimizing_context, peptide
from step_support import TETRAHEDRON, Molecules, mixture, worst_constraint
from support import create_context, evaluate, on_gpu, plain, positions_of, reference_for, same_device


@pytest.mark.parametrize("precision", ["single", "mixed", on_gpu("double")])
def test_every_kind_of_constraint_holds_at_a_minimum(precision):
    molecules = mixture()
    context = minimizing_context(molecules.system, molecules.positions, precision)
    assert free_force(context) > 20
    minimize(context, 0.5)
    assert free_force(context) < 0.5


@pytest.mark.parametrize(
    ("files", "options"),
    [
        (("amber14-all.xml", "amber14/tip4pew.xml"), {"waters": 20}),
        on_gpu(("amber14-all.xml",), {"constraints": None}),
        on_gpu(("amber14-all.xml",), {"constraints": app.AllBonds}),
        on_gpu(("amber14-all.xml", "implicit/gbn2.xml"), {}),
        (("amber99sb.xml", "amber99_obc.xml"), {"nonbondedMethod": app.CutoffNonPeriodic}),
        on_gpu(("charmm36.xml", "charmm36/water.xml"), {"waters": 20}),
        on_gpu(("amoeba2018.xml",), {"constraints": None}),
    ],
)
def test_force_fields_end_within_the_tolerance(files, options):
    system, positions, _ = peptide(files, **options)
    context = minimizing_context(system, positions)
    minimize(context)
    assert free_force(context) < 10
    sites = positions_of(context)
    context.computeVirtualSites()
    assert np.array_equal(positions_of(context), sites)


def test_the_mean_energy_is_no_higher_than_openmms():
    system, positions, _ = peptide(("amber14-all.xml", "amber14/tip4pew.xml"), waters=20)
    ours, stock = minimizing_context(system, positions), create_context(system, positions, "Reference")
    excesses = []
    for seed in range(6):
        for context in ours, stock:
            context.setPositions(positions + np.random.default_rng(seed).normal(0, 0.002, positions.shape))
            minimize(context)
        excesses.append(reference_for(ours).energy - evaluate(stock).energy)
    assert np.mean(excesses) < np.std(excesses, ddof=1) / np.sqrt(len(excesses))


def test_flexible_water_gains_as_much_in_an_iteration_as_with_openmm():
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data/tip3p.pdb"))
    system = app.ForceField("amber14/tip3p.xml").createSystem(pdb.topology, app.PME, 0.9, rigidWater=False)
    ours, stock = minimizing_context(system, pdb.positions), create_context(system, pdb.positions, "CPU")
    start = evaluate(stock).energy
    for context in ours, stock:
        minimize(context, 10, 30)
    assert start - evaluate(ours).energy > 0.98 * (start - evaluate(stock).energy)


def test_the_bits_follow_from_the_positions_alone():
    system, _, positions = moving_system()
    ends = []
    for reporter in None, Recorder():
        context = minimizing_context(system, positions)
        for _ in range(2):
            context.setPositions(positions)
            minimize(context, 10, 150, reporter and Recorder())
            ends.append(positions_of(context))
    assert np.abs(ends[0] - positions).max() > 0.05
    assert all(np.array_equal(end, ends[0]) for end in ends)


def test_particles_without_mass_stay_put_even_if_their_constraint_is_off():
    molecules = Molecules()
    molecules.add_small_shapes()
    first = molecules.add(0)
    molecules.system.addConstraint(first, molecules.add(0, first, [0.3, 0, 0]), 0.1)
    context = minimizing_context(molecules.system, molecules.positions)
    start = positions_of(context)
    minimize(context, 0.1)
    assert np.array_equal(positions_of(context)[[1, -2, -1]], start[[1, -2, -1]])
    assert free_force(context) < 0.1


def test_the_tolerance_counts_only_particles_that_can_move():
    molecules = Molecules()
    for mass in [12] + 400 * [0]:
        molecules.add(mass)
    context = minimizing_context(molecules.system, molecules.positions)
    assert 10 < free_force(context) < 10 * np.sqrt(401 / 3)
    minimize(context)
    assert free_force(context) < 10


def test_a_start_within_the_tolerance_is_left_alone():
    molecules = Molecules()
    molecules.add(12)
    context = minimizing_context(molecules.system, molecules.positions)
    start, reporter = positions_of(context), Recorder()
    minimize(context, 1.1 * np.linalg.norm(evaluate(context).forces), 0, reporter)
    assert np.array_equal(positions_of(context), start) and not reporter.reports


def well(energy, position=(1, 2, 3), precision="mixed"):
    system, force = openmm.System(), openmm.CustomExternalForce(energy)
    force.addParticle(system.addParticle(1))
    system.addForce(force)
    return minimizing_context(system, [position], precision)


@pytest.mark.parametrize("strength", [1e-4, 1e6])
def test_any_stiffness_and_a_far_minimum(strength):
    context = well(f"{strength}*((x - 300)^2 + 20*y^2 + z^4)")
    minimize(context, 0.01 * strength, 300)
    assert positions_of(context)[0] == pytest.approx([300, 0, 0], abs=0.15)


def test_it_leaves_a_hilltop():
    context = well("cos(x) + y^2 + z^2", (0.01, 0, 0))
    minimize(context, 1e-4, 40)
    assert positions_of(context)[0, 0] == pytest.approx(np.pi, abs=1e-3)


@pytest.mark.parametrize("precision", ["single", "mixed"])
def test_a_tolerance_beyond_the_precision_ends_near_it(precision):
    molecules = mixture()
    context = minimizing_context(molecules.system, molecules.positions, precision)
    minimize(context, 0)
    assert free_force(context) < 0.02


def test_an_energy_without_a_minimum_leaves_the_start():
    context = well("100*x")
    minimize(context, warning="no minimum")
    assert positions_of(context).tolist() == [[1, 2, 3]]


def test_a_wall_is_not_crossed():
    context = well("100*x + 1e4*step(-x)")
    minimize(context, warning="no further.* 100")
    assert 0 < positions_of(context)[0, 0] < 1e-3


def test_a_jump_like_a_cutoffs_is_crossed():
    context = well("1000*(x + 1)^2 + 20*step(-x)")
    minimize(context)
    assert positions_of(context)[0, 0] == pytest.approx(-1, abs=0.005)


def test_only_the_integrated_groups_count():
    molecules = mixture()
    pull = openmm.CustomExternalForce("1000*x")
    pull.addParticle(0)
    pull.setForceGroup(3)
    molecules.system.addForce(pull)
    integrator = openmm.VerletIntegrator(0.001)
    integrator.setIntegrationForceGroups({0})
    context = minimizing_context(molecules.system, molecules.positions, integrator=integrator)
    minimize(context, 1)
    assert free_force(context, {0}) < 1 < free_force(context)


def test_forces_that_are_nested_or_computed_in_python():
    def compute(state):
        arms = plain(state.getPositions(asNumpy=True)) - 1
        return 50 * np.sum(arms**2), -100 * arms

    molecules = Molecules()
    molecules.add_small_shapes()
    distance, bias = openmm.CustomBondForce("r"), openmm.CustomCVForce("500*(d - 2)^2")
    distance.addBond(0, 2)
    bias.addCollectiveVariable("d", distance)
    molecules.system.addForce(bias)
    molecules.system.addForce(openmm.PythonForce(compute))
    context, reporter = minimizing_context(molecules.system, molecules.positions), Recorder()
    minimize(context, 0.1, 0, reporter)
    assert free_force(context) < 0.1
    assert reporter.reports[-1]["system energy"] == pytest.approx(reference_for(context).energy, rel=1e-5)


def test_several_devices():
    system, _, positions = moving_system()
    system.addConstraint(0, 1, 0.12)
    context = minimizing_context(system, positions, "single", **same_device(2))
    minimize(context, 30)
    assert free_force(context) < 30


def test_contradictory_constraints_hold_as_closely_as_they_can():
    molecules = Molecules()
    carbon = molecules.add(12)
    hydrogens = [molecules.attach(1, carbon, 0.109 * corner) for corner in TETRAHEDRON]
    for k, first in enumerate(hydrogens):
        for second in hydrogens[:k]:
            molecules.system.addConstraint(first, second, 0.176)
    context, reporter = minimizing_context(molecules.system, molecules.positions), Recorder()
    minimize(context, 1, 0, reporter, warning="could not be solved")
    assert worst_constraint(context) < 0.01
    assert np.linalg.norm(evaluate(context).forces.sum(axis=0)) < 5


def test_the_velocities_stay_and_the_integrator_takes_new_forces():
    molecules = Molecules()
    molecules.add(12)
    integrator = openmm.CustomIntegrator(0.001)
    integrator.addPerDofVariable("force", 0)
    integrator.addComputePerDof("force", "f")
    context = minimizing_context(molecules.system, molecules.positions, integrator=integrator)
    context.setVelocities([(1, 2, 3)])
    integrator.step(1)
    minimize(context, 0.1)
    integrator.step(1)
    assert np.linalg.norm(integrator.getPerDofVariable(0)) < 0.1
    assert plain(context.getState(velocities=True).getVelocities(asNumpy=True)).tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(
    ("arguments", "cause"), [((-1,), "tolerance"), ((np.nan,), "tolerance"), ((10, -1), "iterations")]
)
def test_bad_arguments_are_refused(arguments, cause):
    context = well("x^2")
    with pytest.raises(openmm.OpenMMException, match=cause):
        minimize(context, *arguments)
    assert positions_of(context).tolist() == [[1, 2, 3]]


def test_it_needs_positions():
    context = well("x^2")
    context.reinitialize()
    with pytest.raises(openmm.OpenMMException, match="positions have not been set"):
        minimize(context)


def test_the_switch_of_the_step_leaves_it_to_openmm(monkeypatch):
    monkeypatch.setenv("CLUSTERPAIR_STEP", "0")
    system, _, positions = moving_system()
    context, reporter = create_context(system, positions, "OpenCL"), Recorder()
    assert minimizer_entry(context)["engine"] == "openmm"
    assert "CLUSTERPAIR_STEP" in minimizer_entry(context)["reason"]
    minimize(context, 10, 1, reporter)
    assert reporter.reports[0]["restraint strength"] > 0
