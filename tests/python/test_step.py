"""The engine's LangevinMiddle and Verlet steps, with stock OpenCL as the oracle."""

import subprocess
import sys

import numpy as np
import openmm
import pytest

import clusterpair
from custom_step_support import DRIFT, KICK, custom, small_shapes
from host_support import (
    STEPS_TO_REORDER,
    approach_reordering,
    atom_order,
    both_contexts,
    ellipsoids,
    moving_system,
)
from step_support import (
    Molecules,
    assert_in_step,
    both_steps,
    integrator_entry,
    langevin,
    mixture,
    motion_of,
    step_context,
    step_engines,
    verlet,
    worst_constraint,
)
from support import create_context, evaluate, plain, same_device


@pytest.mark.parametrize("make_integrator", [langevin, verlet])
def test_each_step_follows_stock(make_integrator):
    ours, stock = both_steps(mixture(), make_integrator)
    for steps in 1, 1, 1, 1, 1, 30:
        assert_in_step(ours, stock, steps)
        energies = [plain(context.getState(energy=True).getKineticEnergy()) for context in (ours, stock)]
        assert energies[0] == pytest.approx(energies[1], rel=1e-5)


@pytest.mark.parametrize(("precision", "tolerance"), [("single", 5e-5), ("double", 1e-6)])
def test_other_precisions_follow_stock(precision, tolerance):
    assert_in_step(*both_steps(mixture(), langevin, precision), 10, tolerance)


def test_changes_between_calls_take_effect():
    ours, stock = both_steps(mixture(), langevin)
    for change in [
        lambda context: context.getIntegrator().setStepSize(0.001),
        lambda context: context.getIntegrator().setTemperature(600),
        lambda context: context.getIntegrator().setFriction(0),
        lambda context: context.setVelocities(motion_of(context)[1] + [0.5, 0, 0]),
        lambda context: context.setVelocitiesToTemperature(200, 5),
        lambda context: context.applyVelocityConstraints(1e-8),
        lambda context: context.getState(forces=True),
        lambda context: context.getIntegrator().setIntegrationForceGroups({3}),
    ]:
        for context in ours, stock:
            change(context)
        assert_in_step(ours, stock, 3)


def test_the_tolerance_is_met_and_can_change():
    context = step_context(mixture(), langevin())
    assert step_engines(context) == {"clusterpair"}
    for tolerance in 1e-3, 1e-10, 1e-5:
        context.getIntegrator().setConstraintTolerance(tolerance)
        context.getIntegrator().step(3)
        assert 1e-5 * tolerance < worst_constraint(context) <= tolerance


def test_forces_are_whole_after_a_step():
    ours, stock = both_steps(mixture(), langevin)
    assert_in_step(ours, stock, 3)
    for _ in range(2):
        found, expected = (plain(c.getState(forces=True).getForces(asNumpy=True)) for c in (ours, stock))
        assert np.abs(found - expected).max() < 1e-3
    assert_in_step(ours, stock, 3)
    assert evaluate(ours).energy == pytest.approx(evaluate(stock).energy, rel=1e-6)


@pytest.mark.filterwarnings("ignore:.*GayBerneForce")
def test_buffers_of_other_forces_are_cleared_too():
    molecules = mixture()
    molecules.system.addForce(ellipsoids(len(molecules.positions)))
    assert_in_step(*both_steps(molecules, langevin), 10)


def test_parameter_derivatives_do_not_pile_up():
    molecules = mixture()
    bond = openmm.CustomBondForce("k*r")
    bond.addGlobalParameter("k", 3)
    bond.addEnergyParameterDerivative("k")
    bond.addBond(0, 2)
    molecules.system.addForce(bond)
    context = step_context(molecules, langevin())
    assert step_engines(context) == {"clusterpair"}
    context.getIntegrator().step(3)
    derivative = context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()["k"]
    positions = motion_of(context)[0]
    assert derivative == pytest.approx(np.linalg.norm(positions[0] - positions[2]), rel=1e-5)


def test_virtual_sites_in_two_levels():
    """With two levels OpenMM's kernel adds a SymmetrySite's force twice, so Reference judges that kind."""
    molecules = Molecules()
    o, h1, h2 = molecules.add_water()
    ion = molecules.add(23, o, np.array([0.3, 0.1, 0.2]))
    for site in [
        openmm.TwoParticleAverageSite(o, ion, 0.7, 0.3),
        openmm.ThreeParticleAverageSite(o, h1, h2, 0.8, 0.1, 0.1),
        openmm.OutOfPlaneSite(o, h1, h2, -0.3, -0.3, 6.4),
        openmm.LocalCoordinatesSite([o, h1, ion], [1, 0, 0], [-1, 1, 0], [-1, 0, 1], [0.02, 0.03, 0.04]),
        openmm.TwoParticleAverageSite(ion + 1, h2, 0.5, 0.5),
    ]:
        molecules.system.setVirtualSite(molecules.add(0, o, np.zeros(3)), site)
    molecules.system.addForce(openmm.CMMotionRemover())
    assert_in_step(*both_steps(molecules, langevin), 20)


def compound_verlet():
    integrator = openmm.CompoundIntegrator()
    integrator.addIntegrator(verlet())
    return integrator


@pytest.mark.parametrize(
    ("make_integrator", "variable"),
    [
        (verlet, ""),
        (compound_verlet, ""),
        (lambda: custom(("addUpdateContextState",), KICK, *DRIFT, variables=["old"]), ""),
        (verlet, "0"),
    ],
)
def test_a_remover_keeps_its_frequency(make_integrator, variable, monkeypatch):
    monkeypatch.setenv("CLUSTERPAIR_STEP", variable)
    molecules = small_shapes()
    molecules.system.getForce(2).setFrequency(4)
    ours = step_context(molecules, make_integrator())
    assert step_engines(ours) == {"openmm" if variable else "clusterpair"}
    reference = create_context(molecules.system, molecules.positions, "Reference", make_integrator())
    reference.setVelocities(motion_of(ours)[1])
    has_mass = [plain(molecules.system.getParticleMass(i)) > 0 for i in range(len(molecules.positions))]
    for context in ours, reference:
        context.setStepCount(1)
        context.getIntegrator().step(9)
    assert np.abs(motion_of(ours) - motion_of(reference))[:, has_mass].max() < 1e-4


@pytest.mark.parametrize("precision", ["single", "mixed"])
@pytest.mark.parametrize(
    ("masses", "speed"), [((1e12, 10), 1), ((1e30, 3e29), 1), ((1e-9, 2e-9), 1), ((10, 5), 1e7)]
)
def test_a_remover_takes_any_momentum(masses, speed, precision):
    molecules = Molecules()
    for mass in masses:
        molecules.add(mass)
    molecules.springs.setForceGroup(1)
    molecules.system.addForce(openmm.CMMotionRemover())
    integrator = verlet()
    integrator.setIntegrationForceGroups({0})
    context = step_context(molecules, integrator, precision=precision)
    assert step_engines(context) == {"clusterpair"}
    velocities = speed * np.array([(1, -1, 0.5), (0, 0, 0)])
    context.setVelocities(velocities)
    integrator.step(2)
    expected = velocities - np.average(velocities, axis=0, weights=masses)
    assert np.abs(motion_of(context)[1] - expected).max() < 1e-6 * speed


def test_an_andersen_thermostat_sees_the_velocities_that_it_would_on_stock():
    molecules = mixture()
    thermostat = openmm.AndersenThermostat(300, 100)
    thermostat.setRandomNumberSeed(3)
    molecules.system.addForce(thermostat)
    assert_in_step(*both_steps(molecules, verlet), 10)


def test_members_of_a_compound_integrator():
    def compound():
        integrator = openmm.CompoundIntegrator()
        drift = openmm.CustomIntegrator(0.002)
        drift.addUpdateContextState()
        drift.addComputePerDof("v", "v + dt*f/m + 0.1")
        # Without a move, OpenMM would keep these forces across the other members' steps.
        drift.addComputePerDof("x", "x + 0.001")
        drift.setRandomNumberSeed(7)
        for member in langevin(), verlet(0.001), drift:
            integrator.addIntegrator(member)
        return integrator

    ours, stock = both_steps(mixture(), compound)
    for member in 0, 1, 0, 1:
        for context in ours, stock:
            context.getIntegrator().setCurrentIntegrator(2)
            context.getIntegrator().step(1)
            context.getIntegrator().setCurrentIntegrator(member)
        assert_in_step(ours, stock, 3)


def test_two_runs_and_a_resumed_one_have_the_same_bits():
    first, second, resumed = (step_context(mixture(), langevin()) for _ in range(3))
    assert step_engines(first) == {"clusterpair"}
    first.getIntegrator().step(6)
    resumed.getIntegrator().step(2)
    resumed.loadCheckpoint(first.createCheckpoint())
    second.getIntegrator().step(6)
    for context in first, second, resumed:
        context.getIntegrator().step(9)
    assert np.array_equal(motion_of(first), motion_of(second))
    assert np.array_equal(motion_of(first), motion_of(resumed))


def test_an_accelerated_or_restored_system_takes_the_same_step_as_an_enabled_one():
    """OpenMM's kernels, which an unknown force brings back, would round the drift differently."""
    molecules = mixture()
    force = openmm.NonbondedForce()
    for _ in molecules.positions:
        force.addParticle(0, 0.01, 0.1)
    molecules.system.addForce(force)
    enabled = step_context(molecules, langevin())
    molecules.system = openmm.XmlSerializer.clone(molecules.system)
    clusterpair.accelerate(molecules.system)
    accelerated = step_context(molecules, langevin(), enabled=False)
    assert clusterpair.describe(accelerated, everything=True)[0]["kind"] == "ClusterPairForce"
    molecules.system = openmm.XmlSerializer.clone(molecules.system)
    clusterpair.restore(molecules.system)
    restored = step_context(molecules, langevin())
    for context in enabled, accelerated, restored:
        context.getIntegrator().step(5)
    assert np.array_equal(motion_of(enabled), motion_of(accelerated))
    assert np.array_equal(motion_of(enabled), motion_of(restored))


def test_checkpoints_pass_to_and_from_stock():
    ours, stock = both_steps(mixture(), langevin)
    for writer, reader in (ours, stock), (stock, ours):
        writer.getIntegrator().step(6)
        reader.loadCheckpoint(writer.createCheckpoint())
        assert_in_step(ours, stock, 7)


def test_constraints_hold_after_openmm_swaps_molecules():
    system, _, positions = moving_system()
    for first in range(0, 4 * 57, 4):
        for a in range(first, first + 3):
            system.addConstraint(a, a + 1, 0.11)
    system.addForce(openmm.CMMotionRemover())
    context, _ = both_contexts(system, positions, lambda: langevin(0.001), "mixed")
    assert integrator_entry(context)["engine"] == "clusterpair"
    order = atom_order(context)
    approach_reordering(context)
    context.getIntegrator().step(STEPS_TO_REORDER + 2)
    assert atom_order(context) != order
    assert worst_constraint(context) <= 1e-8


def test_the_step_can_be_left_to_openmm(monkeypatch):
    monkeypatch.setenv("CLUSTERPAIR_STEP", "0")
    ours, stock = (step_context(mixture(), langevin(), enabled) for enabled in (True, False))
    assert integrator_entry(ours)["engine"] == "openmm"
    assert "CLUSTERPAIR_STEP" in integrator_entry(ours)["reason"]
    for context in ours, stock:
        context.getIntegrator().step(5)
    assert np.array_equal(motion_of(ours), motion_of(stock))

    monkeypatch.setenv("CLUSTERPAIR_STEP", "no")
    with pytest.raises(openmm.OpenMMException, match="CLUSTERPAIR_STEP must be 0 or 1"):
        step_context(mixture(), langevin())


def test_several_devices_leave_the_step_to_openmm():
    entry = integrator_entry(step_context(mixture(), langevin(), **same_device(2)))
    assert entry["engine"] == "openmm"
    assert "several devices" in entry["reason"]


def test_run_counts_a_step_without_a_pair_force(tmp_path):
    script = tmp_path / "fall.py"
    script.write_text(
        "import openmm\n"
        "system, integrator = openmm.System(), openmm.VerletIntegrator(0.002)\n"
        "system.addParticle(1)\n"
        "context = openmm.Context(system, integrator)\n"
        "context.setPositions([[0, 0, 0]])\n"
        "integrator.step(1)\n"
    )
    subprocess.run([sys.executable, "-m", "clusterpair", "run", "--require-engine", script], check=True)


def test_a_member_that_only_moves_outdates_the_forces_of_another():
    def ends(kick, move):
        integrator = openmm.CompoundIntegrator()
        for steps in kick, move:
            integrator.addIntegrator(custom(*steps))
        context = step_context(mixture(), integrator)
        for member in 0, 1, 0:
            integrator.setCurrentIntegrator(member)
            integrator.step(1)
        return motion_of(context)

    move = ("x", "1.1*x")
    assert np.abs(ends([KICK], [move]) - ends([KICK], [("v", "v + f - f"), move])).max() < 1e-6
