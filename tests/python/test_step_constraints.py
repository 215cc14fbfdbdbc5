"""The engine's solver outside a step, and on constraints that have no solution."""

import itertools
import warnings

import numpy as np
import openmm
import pytest

from step_support import (
    TETRAHEDRON,
    Molecules,
    both_steps,
    langevin,
    mixture,
    motion_of,
    step_context,
    step_engines,
    verlet,
    worst_constraint,
)
from support import create_context, plain, positions_of

STRAIN = "could not be solved, so they are held as closely as possible"


def ours_for(molecules, make_integrator=langevin):
    context = step_context(molecules, make_integrator())
    assert step_engines(context) == {"clusterpair"}
    return context


def kinetic_energy(context):
    return plain(context.getState(energy=True).getKineticEnergy())


def masses_of(system):
    return np.array([plain(system.getParticleMass(i)) for i in range(system.getNumParticles())])


def hinged_triangles():
    """As in Martini's cholesterol. OpenMM's solver diverges on them."""
    molecules = Molecules()
    first = molecules.add(50)
    for offset in (-0.07, 0.25, 0.42), (-0.21, 0.06, 0.56), (-0.27, 0.08, 1.09):
        molecules.add(50, first, np.array(offset))
    for row in (0, 1, 0.4904), (0, 2, 0.6019), (1, 2, 0.2719), (3, 1, 0.7237), (3, 2, 0.5376):
        molecules.system.addConstraint(*row)
    return molecules


def projected(context, velocities):
    """The nearest velocities that keep every length, by least squares."""
    system, positions = context.getSystem(), positions_of(context)
    jacobian = np.zeros((system.getNumConstraints(), *positions.shape))
    for k, row in enumerate(jacobian):
        a, b, _ = system.getConstraintParameters(k)
        row[a], row[b] = positions[a] - positions[b], positions[b] - positions[a]
    roots = np.sqrt(masses_of(system))[:, None]
    scaled, start = (jacobian / roots).reshape(len(jacobian), -1), (velocities * roots).ravel()
    return (start - np.linalg.pinv(scaled) @ scaled @ start).reshape(-1, 3) / roots


def test_every_call_solves_hinged_triangles():
    context = ours_for(hinged_triangles(), verlet)
    context.applyConstraints(1e-7)
    assert worst_constraint(context) < 1e-7

    state = context.getState(velocities=True, forces=True)
    free, masses = plain(state.getVelocities(asNumpy=True)), masses_of(context.getSystem())[:, None]
    shifted = projected(context, free + 0.001 * plain(state.getForces(asNumpy=True)) / masses)
    assert kinetic_energy(context) == pytest.approx(np.sum(masses * shifted**2) / 2, rel=1e-4)
    assert np.array_equal(motion_of(context)[1], free)

    context.applyVelocityConstraints(1e-7)
    assert np.abs(motion_of(context)[1] - projected(context, free)).max() < 1e-6
    context.setVelocitiesToTemperature(300, 1)
    drawn = motion_of(context)[1]
    assert np.abs(drawn).max() > 0.1 and np.abs(drawn - projected(context, drawn)).max() < 1e-4


def test_the_calls_give_stocks_values():
    contexts = both_steps(mixture(), verlet)
    start = motion_of(contexts[0])[0]
    for context in contexts:
        context.setPositions(start + np.random.default_rng(3).normal(size=start.shape) * 0.002)
        context.applyConstraints(1e-8)
        context.applyVelocityConstraints(1e-8)
    assert np.abs(motion_of(contexts[0]) - motion_of(contexts[1])).max() < 1e-6
    assert kinetic_energy(contexts[0]) == pytest.approx(kinetic_energy(contexts[1]), rel=1e-5)


@pytest.mark.parametrize("noise", [0.03, 0.1, 1])
def test_positions_that_are_far_off_are_constrained(noise):
    molecules = mixture()
    context = ours_for(molecules)
    start = (
        motion_of(context)[0] + np.random.default_rng(4).normal(size=(len(molecules.positions), 3)) * noise
    )
    context.setPositions(start)
    context.applyConstraints(1e-6)
    assert worst_constraint(context) < 1e-6
    assert np.abs(masses_of(molecules.system) @ (motion_of(context)[0] - start)).max() < 1e-3


def test_lengths_that_cannot_be_met_leave_the_positions_finite_and_the_first_step_fails():
    molecules = mixture()
    a, b, _ = molecules.system.getConstraintParameters(2)
    molecules.system.setConstraintParameters(2, a, b, 0.3)  # a water's hydrogens
    context = ours_for(molecules)
    with pytest.warns(RuntimeWarning, match=f"particle [234] {STRAIN}"):
        context.applyConstraints(1e-6)
    assert np.abs(motion_of(context)[0] - molecules.positions).max() < 1
    with pytest.raises(
        openmm.OpenMMException, match=r"NaN: the constraints did not converge at particle [234],"
    ):
        context.getIntegrator().step(128)


def methanes(angle):
    molecules = Molecules()
    for _ in range(20):
        carbon = molecules.add(12)
        hydrogens = [molecules.attach(1, carbon, 0.109 * corner) for corner in TETRAHEDRON]
        for pair in itertools.combinations(hydrogens, 2):
            molecules.system.addConstraint(*pair, 0.218 * np.sin(np.radians(angle / 2)))
    return molecules


def straight_triangles(excess):
    molecules = Molecules()
    for _ in range(20):
        middle = molecules.add(12)
        ends = [molecules.attach(16, middle, [x, 0.001, 0]) for x in (-0.1, 0.12)]
        molecules.system.addConstraint(*ends, 0.22 * (1 + excess))
    return molecules


@pytest.mark.parametrize(
    ("make", "value", "allowed"),
    [
        (methanes, 109.5, 2e-4),
        (methanes, 107.58, 0.012),  # GAFF's angle
        (straight_triangles, 0, 1e-3),
        (straight_triangles, 0.01, 0.011),
    ],
)
def test_slight_contradictions_run_as_closely_as_they_can_with_one_warning(make, value, allowed):
    context, energies = ours_for(make(value)), []
    with pytest.warns(RuntimeWarning, match=STRAIN) as caught:
        context.getIntegrator().step(300)
        for _ in range(20):
            context.getIntegrator().step(25)
            energies.append(kinetic_energy(context))
            assert worst_constraint(context) < allowed
        context.createCheckpoint()
    assert len(caught) == 1
    assert np.mean(energies) == pytest.approx(20 * 6 * 2.494 / 2, rel=0.15)


@pytest.mark.parametrize(("speed", "survives"), [(40, True), (100, True), (1000, False)])
def test_a_hot_hydrogen_survives_a_swing_longer_than_its_bond(speed, survives):
    molecules = Molecules()
    molecules.attach(1, molecules.add(12), [0.109, 0, 0])
    context = ours_for(molecules)
    context.setVelocities([(0, 0, 0), (0, speed, 0)])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        context.getIntegrator().step(3)
        assert np.isfinite(kinetic_energy(context)) == survives
    assert len(caught) == (speed * 0.002 > 0.109)
    assert not survives or worst_constraint(context) < 1e-7


@pytest.mark.parametrize("has_remover", [False, True])
def test_an_infinite_mass_is_frozen(has_remover):
    molecules = Molecules()
    post = molecules.add(np.inf)
    molecules.attach(np.inf, post, [0.2, 0, 0])
    molecules.attach(12, post, [0, 0.15, 0])
    if has_remover:
        molecules.system.addForce(openmm.CMMotionRemover())
    context = ours_for(molecules)
    context.setVelocitiesToTemperature(300, 1)
    start = motion_of(context)[0]
    context.getIntegrator().step(20)
    moved = np.abs(motion_of(context)[0] - start).max(axis=1)
    assert not moved[:2].any() and moved[2] > 1e-3
    assert worst_constraint(context) < 1e-7 and 0 < kinetic_energy(context) < 100


def test_no_constraints_leave_the_sites_to_be_placed():
    molecules = Molecules()
    a, b, site = molecules.add(12), molecules.add(12), molecules.add(0)
    molecules.system.setVirtualSite(site, openmm.TwoParticleAverageSite(a, b, 0.5, 0.5))
    reference = create_context(molecules.system, molecules.positions, "Reference")
    ours = ours_for(molecules)
    ours.setPositions(molecules.positions)
    for context in ours, reference:
        context.applyConstraints(1e-6)
    assert np.abs(positions_of(ours) - positions_of(reference)).max() < 1e-6
