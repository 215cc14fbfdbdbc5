"""A batch follows its members' forces of every kind, also through their updates."""

import numpy as np
import openmm
import pytest

from ensemble_support import Twins, batched, gas, member
from step_support import verlet
from support import plain, positions_of
from test_state_energies import assert_close, one_by_one

STATES = [{"soft": 0.01, "inner": 0.5}, {"lambda": 0.5, "outer": 1}, {"lambda": 1, "outer": 1}, {}]
PAIRS, BONDS, CUSTOM, BIAS, CENTROIDS, MAPS = 0, 1, 4, 5, 6, 7


def tabulated_pairs():
    force = openmm.CustomNonbondedForce("soft*p1*p2*f(r)/(r + 0.3)^6")
    force.addPerParticleParameter("p")
    force.addGlobalParameter("soft", 0.05)
    force.addEnergyParameterDerivative("soft")
    force.addTabulatedFunction("f", openmm.Continuous1DFunction([1, 2, 1.5, 1, 0.5, 0], 0, 2))
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(0.5)
    force.setUseLongRangeCorrection(True)
    for atom in range(250):
        force.addParticle([1])
        if atom % 2:
            force.addExclusion(atom - 1, atom)
    return force


def bias():
    bond, force = openmm.CustomBondForce("w*inner*r"), openmm.CustomCVForce("outer*(f(bond) + 50*rmsd)")
    bond.addPerBondParameter("w")
    bond.addGlobalParameter("inner", 1)
    bond.addBond(0, 2, [1])
    force.addGlobalParameter("outer", 3)
    force.addCollectiveVariable("bond", bond)
    force.addCollectiveVariable("rmsd", openmm.RMSDForce(gas()[1][::-1].copy(), [0, 1, 2, 3, 10, 11, 60]))
    force.addTabulatedFunction("f", openmm.Continuous1DFunction([0, 30, 10, 80, 0], 0, 3))
    return force


def centroids():
    force = openmm.CustomCentroidBondForce(2, "k*distance(g1, g2)")
    force.addPerBondParameter("k")
    force.addBond([force.addGroup([4, 5]), force.addGroup([8, 9])], [100])
    return force


def maps():
    force = openmm.CMAPTorsionForce()
    force.addTorsion(force.addMap(4, np.arange(16.0)), 30, 32, 43, 94, 32, 43, 94, 105)
    return force


def assert_same_energies(twins, states):
    for row, alone in zip(plain(twins.ensemble.energies(states)), twins.alone, strict=True):
        assert_close(row, one_by_one(alone, states), 1e-5)


def test_an_energy_of_centroids_adds_their_forces_nowhere():
    twins = Twins(lambda k: member(gas(centroids()), verlet(), k + 1))
    twins.step(4)  # off the lattice, so that they have every component
    assert_same_energies(twins, [{}])


def test_an_inner_context_follows_the_batch():
    members = [member(gas(bias()), verlet(), k + 1) for k in range(2)]
    inner = members[0].getSystem().getForce(4).getInnerContext(members[0])
    positions_of(inner)
    batched(members).step(5)
    cells = (positions_of(inner) - positions_of(members[0])) / 2.4  # it gets them wrapped
    assert np.abs(cells - cells.round()).max() < 1e-5


@pytest.mark.exhaustive
def test_members_have_their_own_masses_constraints_and_updates():
    def make(k):
        system, positions = gas(tabulated_pairs(), bias(), centroids(), maps())
        for atom in range(len(positions)):
            system.setParticleMass(atom, 2 + k + atom % 2)
        for index in range(system.getNumConstraints()):
            system.setConstraintParameters(index, *system.getConstraintParameters(index)[:2], 0.1 + 0.002 * k)
        context = member((system, positions), verlet(), k + 1)
        context.applyConstraints(1e-6)
        return context

    def outer(context):
        return context

    def inner(context):
        return context.getSystem().getForce(BIAS).getInnerContext(context)

    def tabulate(*function):
        return lambda force: force.getTabulatedFunction(0).setFunctionParameters(*function)

    twins = Twins(make)
    twins.step(4)
    for find_owner, index, change in [
        (outer, PAIRS, lambda force: force.setParticleParameters(101, -0.5, 0.2, 0.03)),
        (outer, BONDS, lambda force: force.setBondParameters(0, 0, 1, 0.12, 20000)),
        (outer, CUSTOM, tabulate([5, 2, 7, 1, 0.5, 0], 0, 2)),
        (outer, CUSTOM, lambda force: force.setParticleParameters(50, [9])),
        (outer, BIAS, tabulate([0, 60, 10, 160, 0], 0, 3)),
        (inner, 0, lambda force: force.setBondParameters(0, 0, 2, [2])),
        (inner, 1, lambda force: force.setParticles([0, 1, 2, 3, 70, 71])),
        (outer, CENTROIDS, lambda force: force.setBondParameters(0, [0, 1], [900])),
        (outer, MAPS, lambda force: force.setMapParameters(0, 4, -20 * np.arange(16.0))),
    ]:
        for owner in map(find_owner, twins.pair(1)):
            force = owner.getSystem().getForce(index)
            change(force)
            force.updateParametersInContext(owner)
        assert_same_energies(twins, STATES)
        twins.step(4)
