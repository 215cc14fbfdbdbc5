"""Virtual sites of every kind, wherever the step keeps their parents."""

import numpy as np
import openmm
import pytest

from custom_step_support import baoab, in_a_field, multiple_steps
from step_support import Molecules, assert_in_step, both_steps, motion_of, step_context, step_engines, verlet
from support import create_context, plain
from test_queued_steps import CASES, STEPS, count, hot_gas, run, start
from test_step_thermostats import (
    assert_follows,
    brownian,
    drude_langevin,
    drude_nose_hoover,
    nose_hoover,
    polarized,
)

BOX = [[4, 0, 0], [0, 4.5, 0], [-1.5, 0, 5]]


def add_site(molecules, site):
    atom = molecules.add(0, site.getParticle(0), np.zeros(3))
    molecules.system.setVirtualSite(atom, site)
    return atom


def local_frame(random, parents):
    origin, x, y = random.normal(size=(3, len(parents))) / len(parents)
    x[:3] += [-1, 1, 0]
    y[:3] += [-1, 0, 1]
    weights = origin - origin.mean() + 1 / len(parents), x - x.mean(), y - y.mean()
    return openmm.LocalCoordinatesSite(parents, *map(list, weights), random.uniform(-0.04, 0.04, 3))


def add_every_kind(molecules, a, b, c):
    """The first is numbered before the sites that it depends on."""
    first = molecules.system.getNumParticles()
    molecules.add(0, a, np.zeros(3))
    between = add_site(molecules, openmm.TwoParticleAverageSite(a, b, 0.7, 0.3))
    add_site(molecules, openmm.ThreeParticleAverageSite(a, b, c, 0.8, 0.15, 0.05))
    above = add_site(molecules, openmm.OutOfPlaneSite(a, between, c, -0.3, -0.2, 6.4))
    add_site(molecules, local_frame(molecules.random, [a, b, c]))
    add_site(molecules, openmm.LocalCoordinatesSite([a, b], [1, 0], [1, -1], [1, -1], [0.03, 0, 0]))
    molecules.system.setVirtualSite(first, openmm.TwoParticleAverageSite(above, c, 0.6, 0.4))


def add_images(molecules):
    """Near the origin, so that the springs on them stay moderate."""
    molecules.positions[ion := molecules.add(23)] = np.array([0.1, 0.05, -0.1])
    molecules.springs.setParticleParameters(ion, ion, [0, 0, 0])
    add_site(molecules, openmm.SymmetrySite(ion, [0, 1, 0], [-1, 0, 0], [0, 0, 1], [0.1, 0, 0], False))
    add_site(molecules, openmm.SymmetrySite(ion, [-1, 0, 0], [0, 1, 0], [0, 0, -1], [0, 0.05, 0.02], True))


def add_near(molecules, base, count):
    return [molecules.add(12, base, molecules.random.uniform(-0.2, 0.2, 3)) for _ in range(count)]


def sites_on_small_shapes():
    """Enough of each that some would straddle two work-groups."""
    molecules = Molecules()
    molecules.system.setDefaultPeriodicBoxVectors(*BOX)
    for _ in range(23):
        carbon, ion = molecules.add(12), molecules.add(23)
        hydrogen = molecules.attach(2, carbon, [0.1, 0, 0])
        add_every_kind(molecules, *molecules.add_water())
        add_every_kind(molecules, ion, *add_near(molecules, ion, 2))
        add_site(
            molecules, local_frame(molecules.random, [hydrogen, carbon, *add_near(molecules, carbon, 4)])
        )
    add_images(molecules)
    return molecules


def sites_on_coupled_constraints():
    """In patches, and the strays: on a network, and on more parents than a work-group moves."""
    molecules = sites_on_small_shapes()
    hinge = molecules.system.getNumParticles()
    molecules.add_hinge()
    add_every_kind(molecules, hinge, hinge + 2, *add_near(molecules, hinge, 1))
    oxygen, hydrogen, _ = molecules.add_water()
    add_every_kind(molecules, oxygen, hydrogen, *add_near(molecules, oxygen, 1))
    polymer = molecules.system.getNumParticles()
    molecules.add_polymer(110)
    for backbone in range(polymer + 1, polymer + 200, 10):
        add_every_kind(molecules, backbone, backbone + 1, backbone + 2)
    add_site(molecules, local_frame(molecules.random, add_near(molecules, molecules.add(12), 200)))
    return molecules


def forces_of(context):
    return plain(context.getState(forces=True).getForces(asNumpy=True))


def assert_same_forces(ours, other):
    assert np.abs(forces_of(ours) - forces_of(other)).max() < 1e-5 * np.abs(forces_of(other)).max()


@pytest.mark.parametrize("build", [sites_on_small_shapes, sites_on_coupled_constraints])
def test_positions_forces_and_steps_are_those_of_the_reference(build):
    molecules = build()
    ours = step_context(molecules, verlet(0.001))
    reference = create_context(molecules.system, molecules.positions, "Reference", verlet(0.001))
    reference.computeVirtualSites()
    reference.setVelocities(motion_of(ours)[1])
    assert step_engines(ours) == {"clusterpair"}
    assert np.abs(motion_of(ours)[0] - motion_of(reference)[0]).max() < 1e-7
    assert_same_forces(ours, reference)
    assert_in_step(ours, reference, 10)
    assert_same_forces(ours, reference)


@pytest.mark.parametrize("make_integrator", [verlet, baoab])
def test_reads_between_steps_change_no_bit(make_integrator):
    molecules = sites_on_small_shapes()
    unread, read = (step_context(molecules, make_integrator()) for _ in range(2))
    unread.getIntegrator().step(6)
    for step in range(6):
        read.getState(forces=True, energy=step % 2 == 1)
        read.getIntegrator().step(1)
    assert step_engines(read) == {"clusterpair"}
    assert np.array_equal(motion_of(unread), motion_of(read))


def water_with_sites():
    molecules = Molecules()
    add_every_kind(molecules, *molecules.add_water())
    return in_a_field(molecules)


def test_kept_forces_of_a_group_have_reached_the_parents():
    assert_in_step(*both_steps(water_with_sites(), multiple_steps), 5)


def lone_pairs():
    """On a water, on loose atoms and a star, and on a Drude particle."""

    def make():
        molecules = Molecules()
        add_site(molecules, local_frame(molecules.random, molecules.add_water()))
        carbon = molecules.add(12)
        molecules.attach(2, carbon, [0.1, 0, 0])
        add_site(molecules, local_frame(molecules.random, [carbon, *add_near(molecules, carbon, 2)]))
        molecules.add(23)
        return molecules

    molecules = polarized(make)
    last_drude, ion = molecules.system.getForces()[-1].getParticleParameters(4)[:2]
    add_site(molecules, openmm.TwoParticleAverageSite(last_drude, ion - 2, 0.9, 0.1))
    return molecules


@pytest.mark.parametrize(
    "make_integrator",
    [
        drude_langevin,
        nose_hoover,
        *(pytest.param(each, marks=pytest.mark.exhaustive) for each in (brownian, drude_nose_hoover)),
    ],
)
def test_thermostats(make_integrator):
    assert_follows(*both_steps(lone_pairs(), make_integrator), 10)


def test_integrator_that_stays_openmms():
    def variable_verlet():
        integrator = openmm.VariableVerletIntegrator(0.001)
        integrator.setMaximumStepSize(0.001)
        integrator.setConstraintTolerance(1e-8)
        return integrator

    ours, stock = (step_context(water_with_sites(), variable_verlet(), enabled) for enabled in (True, False))
    assert_in_step(ours, stock, 10)


@pytest.mark.parametrize("case", ["langevin", pytest.param("mts", marks=pytest.mark.exhaustive)])
def test_halts_change_no_bit(case):
    """With timers, every evaluation waits for its verdict."""
    system, positions = hot_gas()
    force = system.getForce(0)
    for first in range(0, len(positions), 2):
        site = system.addParticle(0)
        system.setVirtualSite(site, openmm.TwoParticleAverageSite(first, first + 1, 0.7, 0.3))
        positions.append(0.7 * positions[first] + 0.3 * positions[first + 1])
        force.addParticle(0, 0.22, 0.3)
        for parent in first, first + 1:
            force.addException(site, parent, 0, 1, 0)
    waiting = start((system, positions), CASES[case](), CLUSTERPAIR_TIMERS="1")
    ahead = start((system, positions), CASES[case]())
    assert np.array_equal(run(ahead, [STEPS]), run(waiting, [STEPS]))
    assert count(ahead, "halts") > 0 == count(waiting, "halts")
