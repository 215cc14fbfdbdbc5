"""Brownian, Drude, Nose-Hoover and Andersen dynamics, with stock OpenCL or Reference as the oracle."""

import re

import numpy as np
import openmm
import pytest

import clusterpair
from custom_step_support import DRIFT, KICK, custom
from host_support import STEPS_TO_REORDER, approach_reordering, atom_order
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
)
from support import create_context, plain
from test_queued_steps import STEPS, count, hot_gas, run, start

WALL = 0.004  # nm; so near that pairs hit it all the time


def shapes():
    molecules = Molecules()
    for _ in range(3):
        molecules.add_small_shapes()
    molecules.system.addForce(openmm.CMMotionRemover())
    return molecules


def masses_of(system):
    return np.array([plain(system.getParticleMass(i)) for i in range(system.getNumParticles())])


def polarized(make_molecules=shapes):
    """Each heavy atom has a Drude particle."""
    molecules, force = make_molecules(), openmm.DrudeForce()
    for parent in np.flatnonzero(masses_of(molecules.system) > 10):
        drude = molecules.add(0.4, parent, molecules.random.normal(0, 0.001, 3))
        force.addParticle(drude, parent, -1, -1, -1, -1, 0.002, 1, 1)
    molecules.system.addForce(force)
    return molecules


def pairs_of(molecules):
    force = molecules.system.getForces()[-1]
    return [tuple(force.getParticleParameters(i)[:2]) for i in range(force.getNumParticles())]


def tight(integrator):
    integrator.setConstraintTolerance(1e-8)
    if hasattr(integrator, "setRandomNumberSeed"):
        integrator.setRandomNumberSeed(7)
    return integrator


def brownian():
    return tight(openmm.BrownianIntegrator(300, 2000, 0.002))


def nose_hoover():
    return tight(openmm.NoseHooverIntegrator(400, 20, 0.002))


def drude_langevin():
    integrator = tight(openmm.DrudeLangevinIntegrator(300, 20, 10, 50, 0.001))
    integrator.setMaxDrudeDistance(WALL)
    return integrator


def drude_nose_hoover():
    integrator = tight(openmm.DrudeNoseHooverIntegrator(400, 20, 10, 100, 0.001))
    integrator.setMaxDrudeDistance(WALL)
    return integrator


def subsystems():
    """For polarized(). The last third of the molecules has no thermostat, and some pairs are turned round."""
    molecules, integrator = polarized(), tight(openmm.NoseHooverIntegrator(0.001))
    masses, third = masses_of(molecules.system), len(shapes().positions) // 3
    for number, settings in enumerate([(500, 30, 20, 400, 3, 2, 3), (200, 10, 5, 50, 1, 1, 5)]):
        own = range(number * third, (number + 1) * third)
        pairs = [pair[:: 1 - 2 * number] for pair in pairs_of(molecules) if pair[1] in own]
        integrator.addSubsystemThermostat([i for i in own if 0 < masses[i] < 10], pairs, *settings)
    integrator.setMaximumPairDistance(WALL)
    return integrator


def beside_reference(molecules, make_integrator, precision="mixed"):
    ours = step_context(molecules, make_integrator(), precision=precision)
    assert step_engines(ours) == {"clusterpair"}
    reference = create_context(molecules.system, molecules.positions, "Reference", make_integrator())
    reference.setVelocities(motion_of(ours)[1])
    return ours, reference


def assert_same_energies(ours, other, tolerance=1e-4):
    """A Drude particle's stiff spring feels the rounding of the positions, by 1e-5 of its force."""

    def energies(context):
        integrator = context.getIntegrator()
        names = "computeHeatBathEnergy", "computeDrudeKineticEnergy", "computeTotalKineticEnergy"
        found = [getattr(integrator, name)() for name in names if hasattr(integrator, name)]
        return [plain(energy) for energy in (context.getState(energy=True).getKineticEnergy(), *found)]

    assert all(energies(other))
    assert energies(ours) == pytest.approx(energies(other), rel=tolerance)


def assert_follows(ours, other, steps, tolerance=1e-6):
    """Reference leaves the velocity of a particle without mass as it is."""
    start, has_mass = motion_of(other), masses_of(ours.getSystem()) > 0
    for context in ours, other:
        context.getIntegrator().step(steps)
    difference = np.abs(motion_of(ours) - motion_of(other))
    assert np.abs(motion_of(other)[0] - start[0]).max() > 5e-4
    assert difference[0].max() < tolerance
    assert difference[1, has_mass].max() < 1000 * tolerance


def beads_of(context):
    text = openmm.XmlSerializer.serialize(context.getState(integratorParameters=True))
    return np.array(re.findall(r'<Bead position="(.*?)" velocity="(.*?)"', text), dtype=float)


def widest_pair(context, pairs):
    positions = motion_of(context)[0]
    return max(np.linalg.norm(positions[a] - positions[b]) for a, b in pairs)


def polarized_mixture():
    return polarized(mixture)


@pytest.mark.parametrize(
    ("make_molecules", "make_integrator"),
    [
        (shapes, brownian),
        (polarized, drude_langevin),
        pytest.param(mixture, brownian, marks=pytest.mark.gpu),
        pytest.param(polarized_mixture, drude_langevin, marks=pytest.mark.gpu),
    ],
)
def test_noisy_steps_follow_stock(make_molecules, make_integrator):
    ours, stock = both_steps(make_molecules(), make_integrator)
    for steps in 1, 1, 10:
        assert_follows(ours, stock, steps)
        assert_same_energies(ours, stock)
    for context in ours, stock:
        context.getIntegrator().setTemperature(500)
        context.getIntegrator().setFriction(3000)
    for writer, reader in (ours, stock), (stock, ours):
        writer.getIntegrator().step(3)
        reader.loadCheckpoint(writer.createCheckpoint())
        assert_follows(ours, stock, 5)


@pytest.mark.parametrize(
    ("make_molecules", "make_integrator"),
    [
        (mixture, nose_hoover),
        (polarized, drude_nose_hoover),
        (polarized, subsystems),
        pytest.param(polarized_mixture, drude_nose_hoover, marks=pytest.mark.gpu),
    ],
)
def test_nose_hoover_follows_reference(make_molecules, make_integrator):
    ours, reference = beside_reference(make_molecules(), make_integrator)
    # At the polymer's far end, a Drude particle's spring sees positions that are rounded by 5e-7 nm.
    tolerance = 5e-6 if make_molecules is polarized_mixture else 1e-6
    for steps in 1, 1, 15:
        assert_follows(ours, reference, steps, tolerance)
        assert_same_energies(ours, reference)
    for context in ours, reference:
        context.getIntegrator().setTemperature(250)
        context.getIntegrator().setCollisionFrequency(300)  # so fast that the exponentials are far from 1
        context.getIntegrator().setStepSize(0.0008)
    assert_follows(ours, reference, 5, tolerance)
    assert_same_energies(ours, reference)
    assert beads_of(ours) == pytest.approx(beads_of(reference), rel=1e-4, abs=0.02)


@pytest.mark.gpu
@pytest.mark.parametrize(("precision", "tolerance"), [("single", 5e-5), ("double", 1e-6)])
def test_nose_hoover_in_other_precisions(precision, tolerance):
    ours, reference = beside_reference(mixture(), nose_hoover, precision)
    assert_follows(ours, reference, 10, tolerance)
    assert_same_energies(ours, reference, 100 * tolerance)


@pytest.mark.parametrize("make_integrator", [drude_langevin, drude_nose_hoover])
def test_the_wall_holds_the_pairs(make_integrator):
    molecules, widest = polarized(), []
    for wall in WALL, 0:
        context = step_context(molecules, make_integrator())
        assert step_engines(context) == {"clusterpair"}
        context.getIntegrator().setMaxDrudeDistance(wall)
        context.getIntegrator().step(4)
        widest.append(widest_pair(context, pairs_of(molecules)))
    assert widest[0] < 1.2 * WALL < 0.7 * widest[1]


@pytest.mark.parametrize("make_integrator", [drude_nose_hoover, subsystems])
def test_chains_pass_through_checkpoints_and_states(make_integrator):
    first, reference = beside_reference(polarized(), make_integrator)
    resumed = step_context(polarized(), make_integrator())
    first.getIntegrator().step(6)
    resumed.getIntegrator().step(3)
    resumed.loadCheckpoint(first.createCheckpoint())
    for context in first, resumed:
        context.getIntegrator().step(5)
    assert np.array_equal(motion_of(first), motion_of(resumed))
    assert np.array_equal(beads_of(first), beads_of(resumed))
    for writer, reader in (first, reference), (reference, first):
        writer.getIntegrator().step(3)
        reader.setState(writer.getState(positions=True, velocities=True, integratorParameters=True))
        assert_follows(first, reference, 4)
        assert_same_energies(first, reference)
    with pytest.raises(openmm.OpenMMException, match="ends within the state of the Nose-Hoover chains"):
        resumed.loadCheckpoint(first.createCheckpoint()[:-3])


@pytest.mark.parametrize("precision", ["mixed", pytest.param("single", marks=pytest.mark.gpu)])
def test_chains_pass_to_and_from_stock(precision):
    ours, stock = both_steps(polarized(), drude_nose_hoover, precision)
    for writer, reader in (ours, stock), (stock, ours):
        writer.getIntegrator().step(6)
        reader.loadCheckpoint(writer.createCheckpoint())
        assert np.array_equal(beads_of(ours), beads_of(stock))
        assert_follows(ours, stock, 3, 1e-6 if precision == "mixed" else 5e-5)


def test_subsystems_keep_their_particles_when_openmm_swaps_molecules():
    system, positions = hot_gas()
    half = system.getNumParticles() // 4 * 2
    integrator = openmm.NoseHooverIntegrator(0.002)
    integrator.addSubsystemThermostat(list(range(half)), [], 600, 10, 600, 10)
    context = start((system, positions), integrator)
    approach_reordering(context)
    integrator.step(STEPS_TO_REORDER + 2)
    assert set(atom_order(context)[:half]) != set(range(half))
    expected = 0.5 * masses_of(system)[:half] @ (motion_of(context)[1, :half] ** 2).sum(axis=1)
    assert plain(context.getState(energy=True).getKineticEnergy()) == pytest.approx(expected, rel=1e-9)


def test_a_thermostat_of_pairs_alone_conserves_its_energy():
    """OpenMM's own kernels stop the pairs' centres of mass here, so there is no oracle."""
    molecules = Molecules()
    for _ in range(6):
        molecules.add(12)
    molecules = polarized(lambda: molecules)
    integrator = openmm.NoseHooverIntegrator(0.00005)
    integrator.addSubsystemThermostat([], pairs_of(molecules), 900, 100, 100, 100)
    context = step_context(molecules, integrator)
    assert step_engines(context) == {"clusterpair"}
    masses, totals = masses_of(molecules.system), []
    for _ in range(2):
        integrator.step(200)
        kinetic = 0.5 * masses @ (motion_of(context)[1] ** 2).sum(axis=1)
        potential = plain(context.getState(energy=True).getPotentialEnergy())
        totals.append((kinetic + potential, plain(integrator.computeHeatBathEnergy())))
    system_change, bath_change = np.diff(totals, axis=0)[0]
    assert abs(bath_change) > 5
    assert system_change == pytest.approx(-bath_change, rel=0.05)


def test_pairs_of_constrained_atoms_stay_openmms():
    molecules, integrator = shapes(), openmm.NoseHooverIntegrator(0.001)
    integrator.addSubsystemThermostat([4], [(2, 3)], 300, 10, 10, 10)
    entry = integrator_entry(step_context(molecules, integrator))
    assert entry["engine"] == "openmm"
    assert "particles 2 and 3" in entry["reason"]


def test_a_chain_refuses_a_temperature_of_zero():
    context = step_context(polarized(), drude_nose_hoover())
    context.getIntegrator().setRelativeTemperature(0)
    with pytest.raises(openmm.OpenMMException, match="positive relative temperature"):
        context.getIntegrator().step(1)
    context.getIntegrator().setRelativeTemperature(1)
    context.getIntegrator().step(1)
    assert context.getStepCount() == 1


@pytest.mark.filterwarnings("ignore:.*Particle coordinate is NaN")
@pytest.mark.parametrize("make_integrator", [brownian, drude_langevin, drude_nose_hoover])
def test_a_blow_up_is_reported_and_can_be_mended(make_integrator):
    molecules = polarized()
    context = step_context(molecules, make_integrator())
    assert step_engines(context) == {"clusterpair"}
    integrator, step_size = context.getIntegrator(), context.getIntegrator().getStepSize()
    integrator.setStepSize(100)
    with pytest.raises(openmm.OpenMMException, match=r"^Particle coordinate is NaN"):
        integrator.step(200)
    assert np.isnan(plain(context.getState(energy=True).getKineticEnergy()))
    integrator.setStepSize(step_size / 100)
    context.setPositions(molecules.positions)
    integrator.step(130)
    assert np.abs(motion_of(context)[0] - molecules.positions).max() < 0.1


def compound(*members):
    integrator = openmm.CompoundIntegrator()
    for member in members:
        integrator.addIntegrator(member)
    return integrator


def test_members_of_a_compound_integrator_keep_their_own_chains():
    ours, reference = beside_reference(polarized(), lambda: compound(drude_nose_hoover(), subsystems()))
    for member in 0, 1, 0, 1:
        for context in ours, reference:
            context.getIntegrator().setCurrentIntegrator(member)
        assert_follows(ours, reference, 3)


def paired_chains():
    """For hot_gas(), whose pairs with a bond become thermostated ones."""
    integrator = openmm.NoseHooverIntegrator(0.002)
    singles = [atom for atom in range(250) if atom // 2 % 2]
    integrator.addSubsystemThermostat(singles, [(i, i + 1) for i in range(0, 250, 4)], 600, 10, 50, 50)
    return integrator


@pytest.mark.parametrize(
    ("make_integrator", "collides"),
    [
        (paired_chains, False),
        (verlet, True),
        pytest.param(langevin, True, marks=pytest.mark.gpu),
        pytest.param(lambda: tight(openmm.BrownianIntegrator(600, 200, 0.001)), False, marks=pytest.mark.gpu),
    ],
)
def test_halts_change_no_bit(make_integrator, collides):
    """With timers, every evaluation waits for its verdict."""
    sample = hot_gas()
    if collides:
        thermostat = openmm.AndersenThermostat(600, 20)
        thermostat.setRandomNumberSeed(7)
        sample[0].addForce(thermostat)
    waiting, ahead = (
        start(sample, make_integrator(), CLUSTERPAIR_TIMERS="1"),
        start(sample, make_integrator()),
    )
    assert np.array_equal(run(ahead, [STEPS]), run(waiting, [STEPS]))
    assert count(ahead, "unwaited_evaluations") > 0.7 * STEPS
    assert count(ahead, "halts") > 0


def leapfrog():
    return tight(custom(("addUpdateContextState",), KICK, *DRIFT, variables=["old"]))


@pytest.mark.parametrize(
    ("make_integrator", "comes_first"),
    [
        (verlet, False),
        (verlet, True),
        (brownian, False),
        (lambda: compound(verlet()), False),
        pytest.param(langevin, False, marks=pytest.mark.gpu),
        pytest.param(leapfrog, False, marks=pytest.mark.gpu),
        pytest.param(nose_hoover, True, marks=pytest.mark.gpu),
    ],
)
def test_andersen_follows_stock(make_integrator, comes_first):
    """It may come before the CMMotionRemover, which then removes the collisions' momentum at once."""
    molecules, thermostat = shapes(), openmm.AndersenThermostat(300, 100)
    thermostat.setRandomNumberSeed(7)
    molecules.system.addForce(thermostat)
    if comes_first:
        molecules.system.removeForce(1)
        molecules.system.addForce(openmm.CMMotionRemover())
    ours, stock = both_steps(molecules, make_integrator)
    entries = clusterpair.describe(ours, everything=True)
    assert [entry["engine"] for entry in entries if entry["kind"] == "AndersenThermostat"] == ["clusterpair"]
    assert_in_step(ours, stock, 7)
    ours.loadCheckpoint(stock.createCheckpoint())
    for context in ours, stock:
        context.setParameter(thermostat.Temperature(), 600)
        context.setParameter(thermostat.CollisionFrequency(), 300)
    assert_in_step(ours, stock, 7)
