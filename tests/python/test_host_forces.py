"""The engine beside OpenMM's other nonbonded forces, and inside the forces that hold other forces."""

import numpy as np
import openmm
import pytest
from openmm import app

import clusterpair
from clusterpair import ClusterPairForce
from host_support import (
    assert_matches_stock,
    assert_results_agree,
    assert_same_motion,
    both_contexts,
    charges_of,
    ellipsoids,
    excluded_pairs,
    moving_system,
    plain_copy,
    stock_context,
    water_box,
)
from samples import ATOMS, CUTOFF
from support import create_context, evaluate, on_gpu

NO_CUTOFF, NONPERIODIC, PERIODIC = range(3)  # every one of these forces numbers its methods so


def add_gbsa(system, nonbonded, method):
    force = openmm.GBSAOBCForce()
    for charge in charges_of(nonbonded):
        force.addParticle(charge, 0.15, 0.8)
    force.setNonbondedMethod(method)
    force.setCutoffDistance(CUTOFF)
    system.addForce(force)


def add_custom_gb(system, nonbonded, method):
    force = openmm.CustomGBForce()
    force.addPerParticleParameter("q")
    force.addComputedValue("crowding", f"({CUTOFF} - min(r, {CUTOFF}))^2", force.ParticlePairNoExclusions)
    force.addEnergyTerm("20*q^2*sqrt(1 + crowding)", force.SingleParticle)
    force.addEnergyTerm("-50*q1*q2*exp(-20*r^2)/(1 + crowding1*crowding2)", force.ParticlePair)
    for charge in charges_of(nonbonded):
        force.addParticle([charge])
    for pair in excluded_pairs(nonbonded):
        force.addExclusion(*pair)
    force.setNonbondedMethod(method)
    force.setCutoffDistance(CUTOFF)
    system.addForce(force)


def add_ellipsoids(system, nonbonded, method):
    force = ellipsoids(system.getNumParticles())
    force.setNonbondedMethod(method)
    force.setCutoffDistance(CUTOFF)
    system.addForce(force)


def add_gaussians(system, nonbonded, method):
    force = openmm.CustomNonbondedForce("30*exp(-15*r^2)")
    for _ in range(system.getNumParticles()):
        force.addParticle([])
    for pair in excluded_pairs(nonbonded):
        force.addExclusion(*pair)
    force.setNonbondedMethod(method)
    force.setCutoffDistance(CUTOFF)
    system.addForce(force)
    return force


def add_gaussians_with_longer_cutoff(system, nonbonded, method):
    force = add_gaussians(system, nonbonded, method)
    force.setCutoffDistance(1.1)
    force.setForceGroup(2)


def add_gaussians_in_interaction_group(system, nonbonded, method):
    force = add_gaussians(system, nonbonded, method)
    force.addInteractionGroup(range(24), range(24, system.getNumParticles()))


NEIGHBOURS = [add_gbsa, add_custom_gb, add_gaussians_with_longer_cutoff, add_gaussians_in_interaction_group]


@pytest.mark.parametrize(
    ("add_force", "method"),
    [
        (add_gbsa, NO_CUTOFF),
        (add_gbsa, NONPERIODIC),
        on_gpu(add_custom_gb, NO_CUTOFF),
        (add_custom_gb, PERIODIC),
        (add_ellipsoids, PERIODIC),
        (add_gaussians_with_longer_cutoff, PERIODIC),
        (add_gaussians_in_interaction_group, PERIODIC),
    ],
)
def test_beside_another_nonbonded_force(add_force, method):
    system, nonbonded, positions = moving_system(ClusterPairForce.PME if method == PERIODIC else method)
    add_force(system, nonbonded, method)
    clusterpair.accelerate(system)
    assert system.getNumForces() == 3
    assert_same_motion(*both_contexts(system, positions))


@pytest.mark.gpu
@pytest.mark.parametrize("add_force", [*NEIGHBOURS, add_gaussians])
def test_beside_a_force_that_needs_openmms_list(add_force):
    system, nonbonded, positions = water_box(app.CutoffPeriodic if add_force is add_gbsa else app.PME)
    nonbonded.setReactionFieldDielectric(1e10)  # no jump in the force at the cutoff
    add_force(system, nonbonded, PERIODIC)
    ours, stock = both_contexts(
        system, positions, lambda: openmm.LangevinMiddleIntegrator(300, 50, 0.001), "mixed"
    )
    for _ in range(3):
        ours.getIntegrator().step(150)
        # GBSA's force does jump there, so both must see the same bits of every position.
        stock.loadCheckpoint(ours.createCheckpoint())
        assert_results_agree(evaluate(ours), evaluate(stock))


@pytest.mark.gpu
@pytest.mark.parametrize("engine_first", [True, False])
def test_beside_openmms_own_mesh_queue(engine_first):
    system, nonbonded, positions = water_box()
    engine_force = ClusterPairForce(nonbonded)
    system = plain_copy(system)
    system.addForce(engine_force)
    if engine_first:
        index = [force.getName() for force in system.getForces()].index("NonbondedForce")
        system.addForce(openmm.XmlSerializer.clone(system.getForce(index)))
        system.removeForce(index)
    context = create_context(system, positions, "OpenCL")
    order = [entry["engine"] for entry in clusterpair.describe(context)]
    assert order == ["openmm", "clusterpair"][:: -1 if engine_first else 1]
    expected = evaluate(stock_context(system, positions))
    for _ in range(200):
        assert_results_agree(evaluate(context), expected)


def test_beside_an_integrator_that_needs_openmms_list():
    def make_integrator():
        return openmm.DPDIntegrator(0, 20, CUTOFF, 0.001)  # at 0 K it has friction and no noise

    system, _, positions = moving_system()
    assert_same_motion(*both_contexts(system, positions, make_integrator), steps=60)


def test_inside_a_collective_variable():
    system, nonbonded, positions = moving_system()
    holder = openmm.CustomCVForce("energy + 1e-4*energy^2")
    holder.addCollectiveVariable("energy", ClusterPairForce(nonbonded))
    system.removeForce(0)
    system.addForce(holder)
    ours, stock = both_contexts(system, positions)
    assert_same_motion(ours, stock)

    before = evaluate(ours)
    for context in ours, stock:
        inner_context = context.getSystem().getForce(1).getInnerContext(context)
        inner = inner_context.getSystem().getForce(0)
        inner.setParticleParameters(41, -1.5, 0.32, 0.8)
        inner.updateParametersInContext(inner_context)
    assert np.abs(evaluate(ours).forces - before.forces).max() > 100
    assert_matches_stock(ours, stock)


def test_inside_and_outside_a_collective_variable():
    system, nonbonded, positions = moving_system()
    holder = openmm.CustomCVForce("-0.25*energy")
    holder.addCollectiveVariable("energy", ClusterPairForce(nonbonded))
    system.addForce(holder)
    ours, stock = both_contexts(system, positions)
    assert len(clusterpair.describe(ours)) == 2
    assert_same_motion(ours, stock)


@pytest.mark.parametrize("precision", ["single", on_gpu("mixed")])
def test_alchemical_transfer(precision):
    system, nonbonded, positions = moving_system()
    transfer = openmm.ATMForce("0.7*u0 + 0.3*u1")
    transfer.addForce(ClusterPairForce(nonbonded))
    for atom in range(ATOMS):
        # One of many identical chains moves, into a gap of the lattice.
        transfer.addParticle(openmm.Vec3(0.3, 0.31, 0.32) * (atom // 4 == 10))
    system.removeForce(0)
    system.addForce(transfer)
    ours, stock = both_contexts(system, positions, precision=precision)
    assert len(clusterpair.describe(ours)) == 2
    assert_same_motion(ours, stock)
    ours.getIntegrator().step(260)
    assert_matches_stock(ours, stock)
    displaced, in_place, _ = transfer.getPerturbationEnergy(ours)
    assert abs((displaced - in_place)._value) > 0.1
