"""The molecular pressure tensor, against finite strains and against OpenMM's own."""

import csv
import io
import math

import numpy as np
import openmm
import pytest
from openmm import app, unit

import clusterpair
from clusterpair import PressureReporter, interaction_energies, pressure_tensor
from custom_support import LENNARD_JONES, add_custom, enabled_context, sample
from host_support import engine_simulation, excluded_pairs, moving_system, plain_copy
from samples import ATOMS, CHAINS, TRICLINIC_BOX, chains_and_ions
from support import create_context, engine_context, on_gpu, plain, positions_of, same_device

BAR = 1e25 / 6.02214076e23  # one kJ/mol/nm^3
COULOMB = 138.93545764438
SHELL = 0.05  # of the cutoff, in which pairs stand for the potential's step


def in_bar(context, **options):
    return pressure_tensor(context, **options).value_in_unit(unit.bar)


def steps_of(force):
    """Each pair's energy just inside the cutoff, for Lennard-Jones terms and PME."""
    rows = [list(map(plain, force.getParticleParameters(i))) for i in range(force.getNumParticles())]
    (charge, sigma, epsilon), cutoff = np.array(rows).T[:3], plain(force.getCutoffDistance())
    ratio = (np.add.outer(sigma, sigma) / 2 / cutoff) ** 6
    steps = (
        4 * np.sqrt(np.outer(epsilon, epsilon)) * ratio * (ratio - 1) * (not force.getUseSwitchingFunction())
    )
    if isinstance(force, openmm.NonbondedForce):
        screened = math.erfc(plain(force.getPMEParameters()[0]) * cutoff) / cutoff
        steps += COULOMB * np.outer(charge, charge) * screened
        excluded = excluded_pairs(force)
    else:
        excluded = [force.getExclusionParticles(i) for i in range(force.getNumExclusions())]
    for i, j in excluded:
        steps[i, j] = steps[j, i] = 0
    return steps


def virial_of_steps(force, positions, centres, box):
    """A strain moves a pair as it moves their molecules' centres."""
    if not isinstance(force, openmm.NonbondedForce | openmm.CustomNonbondedForce):
        return 0
    apart = positions[:, None] - positions
    for axis in 2, 1, 0:
        apart -= np.round(apart[..., axis, None] / box[axis, axis]) * box[axis]
    cutoff, distances = plain(force.getCutoffDistance()), np.linalg.norm(apart, axis=2)
    i, j = np.nonzero(np.triu((distances > (1 - SHELL) * cutoff) & (distances < cutoff)))
    r, arms = distances[i, j], positions - centres
    depth = (1 - r / cutoff) / SHELL
    pushes = steps_of(force)[i, j] * np.polyval([12, -18, 6], depth) / (SHELL * cutoff) * (cutoff / r) ** 3
    return (apart[i, j].T * pushes / r) @ (apart[i, j] - arms[i] + arms[j])


def by_definition(context, center_of_mass=False):
    """From the Reference platform's energy, under strains so small that no pair crosses the cutoff, and
    a sum over the pairs near it."""
    system, state = plain_copy(context.getSystem()), context.getState(positions=True, velocities=True)
    positions, velocities = plain(state.getPositions(asNumpy=True)), plain(state.getVelocities(asNumpy=True))
    box = plain(state.getPeriodicBoxVectors(asNumpy=True))
    masses = np.array([plain(system.getParticleMass(i)) for i in range(len(positions))])
    reference = create_context(system, positions, "Reference")
    centres, tensor = np.empty_like(positions), np.zeros((3, 3))
    for atoms in map(list, reference.getMolecules()):
        centres[atoms] = np.average(
            positions[atoms], axis=0, weights=masses[atoms] if center_of_mass else None
        )
        momentum = masses[atoms] @ velocities[atoms]
        tensor += np.outer(momentum, momentum) / masses[atoms].sum()
    for a, b in zip(*np.triu_indices(3), strict=True):  # the others would leave the box's reduced form
        for step in (1e-8, -1e-8):
            strain = np.zeros((3, 3))
            strain[b, a] = step
            reference.setPeriodicBoxVectors(*(box + box @ strain))
            reference.setPositions(positions + centres @ strain)
            tensor[a, b] -= plain(reference.getState(energy=True).getPotentialEnergy()) / (2 * step)
    # The two triangles differ by the torques on the molecules.
    reference.setPeriodicBoxVectors(*box)
    reference.setPositions(positions)
    forces = plain(reference.getState(forces=True).getForces(asNumpy=True)) * (masses > 0)[:, None]
    inner = forces.T @ (positions - centres)
    tensor = np.triu(tensor) + np.tril(tensor.T + inner.T - inner, -1)
    tensor += sum(virial_of_steps(force, positions, centres, box) for force in system.getForces())
    return BAR * tensor / np.linalg.det(box)


def assert_as_defined(context, **options):
    expected = by_definition(context, **options)
    assert np.abs(expected).min() > 0.1
    assert in_bar(context, **options) == pytest.approx(expected, abs=1e-4 * np.abs(expected).max())


def warm(context):
    context.setVelocitiesToTemperature(300, 1)
    return context


@pytest.mark.parametrize("devices", [1, 2])
def test_flexible_molecules_small_and_large(devices):
    system, _, positions = moving_system(box=TRICLINIC_BOX)
    for chain in range(40):  # one molecule of more atoms than a work-group has items
        system.getForce(1).addBond(4 * chain, 4 * chain + 4, 1, 10)
    for atom in range(0, ATOMS, 3):
        system.setParticleMass(atom, 3)
    context = warm(engine_context(system, positions, **same_device(devices)))
    assert_as_defined(context)
    assert_as_defined(context, center_of_mass=True)


def test_a_custom_force_with_its_correction_and_the_integrators_groups():
    system, force, positions = moving_system(box=TRICLINIC_BOX)
    custom = add_custom(system, force, LENNARD_JONES)
    custom.setUseLongRangeCorrection(True)
    custom.setForceGroup(3)
    context = warm(engine_context(system, positions))
    assert_as_defined(context)
    context.getIntegrator().setIntegrationForceGroups({0, 1})
    without = warm(engine_context(moving_system(box=TRICLINIC_BOX)[0], positions))
    assert in_bar(context) == pytest.approx(in_bar(without), abs=0.01)


def test_a_correction_adds_its_energy_over_the_volume():
    """The rest of the textbook's tail pressure is the step's, which counts with or without it."""
    system, force, positions = moving_system(box=TRICLINIC_BOX)
    sigma, epsilon = 0.2, 30
    for atom in range(ATOMS):
        force.setParticleParameters(atom, 0, sigma, epsilon)
    custom = add_custom(system, force, "strength*" + LENNARD_JONES, strength=1)
    pressures = []
    for corrects in False, True:
        force.setUseDispersionCorrection(corrects)
        custom.setUseLongRangeCorrection(corrects)
        context = engine_context(system, positions)
        for strength in 1, 2:
            context.setParameter("strength", strength)
            pressures.append(in_bar(context))
    density, ratio = ATOMS / np.linalg.det(TRICLINIC_BOX), (sigma / 0.9) ** 3
    tail = BAR * 8 / 3 * np.pi * density**2 * epsilon * sigma**3 * (ratio**3 / 3 - ratio)
    assert pressures[2] - pressures[0] == pytest.approx(2 * tail * np.eye(3), abs=1e-6)
    assert pressures[3] - pressures[1] == pytest.approx(3 * tail * np.eye(3), abs=1e-6)


def test_a_pair_that_crosses_a_cutoff_does_the_work_of_the_step():
    """Whatever the shell's weight is. A density that changes with the distance is taken at the cutoff."""
    system, source, positions = sample(keeps_nonbonded=True)
    nonbonded, first, second = system.getForce(0), ATOMS - 2, ATOMS - 1
    nonbonded.setNonbondedMethod(nonbonded.LJPME)
    nonbonded.setPMEParameters(2.0, 40, 42, 44)
    for atom in range(first):
        for force in nonbonded, source:
            force.setParticleParameters(atom, 0, 0.3, 0)
    for index, pair in enumerate(excluded_pairs(nonbonded)):
        nonbonded.setExceptionParameters(index, *pair, 0, 0.3, 0)
    table = add_custom(system, source, "q1*q2*table(r)", 0.8)
    table.addTabulatedFunction("table", openmm.Continuous1DFunction([9, 7, 4], 0, 0.8))
    add_custom(system, source, "30*q1*q2/r", 0.7, groups=[([second], range(second))])
    ours, reference = enabled_context(system, positions), create_context(system, positions, "Reference")
    direction = np.array([2, -3, 6]) / 7

    def at(context, distance):
        positions[second] = positions[first] + distance * direction
        context.setPositions(positions)
        return context

    def energy(distance):
        return plain(at(reference, distance).getState(energy=True).getPotentialEnergy())

    def virial_of_step(distance):
        whole = in_bar(at(ours, distance)) / BAR * np.linalg.det(TRICLINIC_BOX)
        return whole - plain(clusterpair.virial(ours))

    nodes, weights = np.polynomial.legendre.leggauss(4)
    for cutoff in 0.9, 0.8, 0.7:
        step, width = energy(cutoff - 1e-9) - energy(cutoff + 1e-9), SHELL * cutoff
        assert abs(step) > 1
        distances = cutoff - width * (1 + nodes) / 2
        virials = np.array([virial_of_step(distance) for distance in distances])
        for slope in 0, 20:
            pairs = weights * width / 2 * (distances / cutoff) ** 2 * (1 + slope * (cutoff - distances))
            expected = step * cutoff * np.outer(direction, direction)
            assert np.tensordot(pairs, virials, 1) == pytest.approx(expected, abs=1e-3 * abs(step))
        for distance in cutoff - 1.01 * width, cutoff + 1e-3:
            assert virial_of_step(distance) == pytest.approx(np.zeros((3, 3)), abs=1e-3)


@pytest.mark.gpu
@pytest.mark.parametrize(("height", "corrects"), [(2.5, False), (2.5, True), (6, False), (6, True)])
def test_the_mean_is_the_barostats_in_water_and_in_a_slab(height, corrects, frames=1000):
    """Along each axis, against OpenMM's finite strains. The step is worth 120 bar, or 50 in the slab."""
    force_field, modeller = app.ForceField("tip3p.xml"), app.Modeller(app.Topology(), [])
    modeller.addSolvent(force_field, boxSize=openmm.Vec3(2.5, 2.5, 2.5))
    modeller.topology.setUnitCellDimensions([2.5, 2.5, height])
    system = force_field.createSystem(modeller.topology, app.PME, 0.9, useDispersionCorrection=corrects)
    barostat = openmm.MonteCarloAnisotropicBarostat([1, 1, 1], 300, True, True, True, 0)
    system.addForce(barostat)
    integrator = openmm.LangevinMiddleIntegrator(300, 5, 0.002)
    integrator.setRandomNumberSeed(1)
    context = enabled_context(system, modeller.positions, integrator=integrator)
    openmm.LocalEnergyMinimizer.minimize(context, 100, 50)
    warm(context).getIntegrator().step(2 * frames)
    gaps = []
    for _ in range(frames):
        integrator.step(20)
        gaps.append(np.diag(in_bar(context)) - barostat.computeCurrentPressure(context) / unit.bar)
    errors = np.std(gaps, axis=0) / np.sqrt(frames)
    assert (errors < 160 * 2.5 / height / np.sqrt(frames)).all()
    assert (np.abs(np.mean(gaps, axis=0)) < 4.5 * errors).all()


@pytest.mark.parametrize("model", ["tip4pew", pytest.param("tip3p", marks=pytest.mark.exhaustive)])
def test_rigid_water_has_openmms_tensor(model):
    """OpenMM's strains are so large that the potentials must end smoothly at the cutoff."""
    force_field, modeller = app.ForceField(f"{model}.xml"), app.Modeller(app.Topology(), [])
    vectors = [openmm.Vec3(2, 0, 0), openmm.Vec3(0.5, 2, 0), openmm.Vec3(-0.4, 0.6, 2)]
    modeller.addSolvent(force_field, model, boxVectors=vectors)
    system = force_field.createSystem(modeller.topology, app.PME, 0.9, switchDistance=0.7)
    (nonbonded,) = (force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))
    nonbonded.setPMEParameters(4.2, 40, 42, 44)
    barostat = openmm.MonteCarloFlexibleBarostat(1, 300, 0)
    system.addForce(barostat)
    context = warm(enabled_context(system, modeller.positions))
    context.computeVirtualSites()
    assert_as_defined(context)
    reference = create_context(system, positions_of(context), "Reference")
    reference.setVelocities(context.getState(velocities=True).getVelocities())
    theirs = barostat.computeStressTensor(reference, True)
    theirs = -np.array(theirs.value_in_unit(unit.bar) if unit.is_quantity(theirs) else theirs)
    assert in_bar(context)[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]] == pytest.approx(
        theirs, abs=1e-3 * np.abs(theirs).max()
    )


def test_an_infinite_mass_is_frozen_like_none():
    tensors = []
    for mass in 0, math.inf:
        system, _, positions = moving_system(box=TRICLINIC_BOX)
        for atom in 0, ATOMS - 1:
            system.setParticleMass(atom, mass)
        context = engine_context(system, positions)
        context.setVelocities(np.random.default_rng(1).normal(size=positions.shape))
        tensors.append(in_bar(context, center_of_mass=True))
    assert np.isfinite(tensors).all() and np.array_equal(*tensors)


def test_centroids_join_their_molecules():
    system, _, positions = moving_system(box=TRICLINIC_BOX)
    spring = openmm.CustomCentroidBondForce(2, "50*distance(g1, g2)^2")
    spring.addBond([spring.addGroup(range(8)), spring.addGroup([20, ATOMS - 1])])
    system.addForce(spring)
    assert_as_defined(warm(engine_context(system, positions)))


def test_refusals():
    def refuse(force, words):
        system, _, positions = moving_system(box=TRICLINIC_BOX)
        force.setForceGroup(4)
        system.addForce(force)
        context = engine_context(system, positions)
        with pytest.raises(openmm.OpenMMException, match=words):
            pressure_tensor(context)
        context.getIntegrator().setIntegrationForceGroups({0, 1})
        assert np.isfinite(in_bar(context)).all()

    angles = openmm.HarmonicAngleForce()
    angles.addAngle(0, 1, 4, 2, 10)
    refuse(angles, "'HarmonicAngleForce' acts between the molecules of the particles 0 and 4")
    wall = openmm.CustomExternalForce("z^2")
    wall.addParticle(0)
    refuse(wall, "'CustomExternalForce' is no pair force of the engine's, and it depends on where the")
    refuse(openmm.CustomVolumeForce("v"), "a CustomVolumeForce may act between molecules")
    system, _, positions = chains_and_ions(openmm.NonbondedForce.NoCutoff)
    with pytest.raises(openmm.OpenMMException, match="needs a periodic box"):
        pressure_tensor(engine_context(system, positions))


def test_periodic_bonds_are_refused_only_across_the_box():
    system, _, positions = moving_system(box=TRICLINIC_BOX)
    system.getForce(1).setUsesPeriodicBoundaryConditions(True)
    context = warm(engine_context(system, positions))
    assert_as_defined(context)
    positions[4 * CHAINS - 1] += TRICLINIC_BOX[1]
    context.setPositions(positions)
    with pytest.raises(openmm.OpenMMException, match=rf"and {4 * CHAINS - 1} across the periodic box"):
        pressure_tensor(context)


@pytest.mark.parametrize("devices", [1, on_gpu(2)])
def test_no_query_changes_the_trajectorys_bits(devices):
    """Also at positions that the run never sees."""

    def run(asks):
        system, _, positions = moving_system(box=TRICLINIC_BOX)
        context = engine_context(system, positions, **same_device(devices))
        context.setVelocitiesToTemperature(5000, 1)
        answers = []
        for turn in range(12):
            here = positions_of(context)
            if turn % 3 == 0:
                context.setPositions(here + 0.5)
            if asks:
                groups = interaction_energies(context, [range(8)], [range(8, ATOMS)])
                answers.append([plain(groups["coulomb"])[0, 0], in_bar(context)[0, 0]])
                clusterpair.virial(context)
            if turn % 3 == 0:
                context.setPositions(here)
                if asks:
                    assert in_bar(context)[0, 0] == pytest.approx(answers[-1][1], abs=5)
            context.getIntegrator().step(15)
        assert np.isfinite(answers).all()
        return positions_of(context), clusterpair.describe(context)[0]["searches"]

    (asked, searches), (unasked, unasked_searches) = run(True), run(False)
    assert np.array_equal(asked, unasked)
    assert 1 < searches == unasked_searches


def test_reporter():
    simulation = engine_simulation(box=TRICLINIC_BOX)
    file = io.StringIO()
    simulation.reporters.append(PressureReporter(file, 2))
    simulation.step(4)
    rows, tensor = list(csv.DictReader(io.StringIO(file.getvalue()))), in_bar(simulation.context)
    assert [row["step"] for row in rows] == ["2", "4"]
    assert float(rows[-1]["pressure_zx (bar)"]) == tensor[2, 0]
    assert float(rows[-1]["pressure (bar)"]) == pytest.approx(np.trace(tensor) / 3)
