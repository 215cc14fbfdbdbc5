"""The pairs, the mesh and the bonded terms in one launch. A CPU takes it only when asked, with barriers."""

import numpy as np
import openmm
import pytest

from step_support import langevin
from support import HAS_GPU, assert_agree, evaluate, reference_context, reference_for
from test_queued_steps import STEPS, count, hot_gas, run, start

JOINT = {} if HAS_GPU else {"CLUSTERPAIR_LAUNCHES": "joint", "CLUSTERPAIR_LANES": "barrier"}


def with_every_role():
    system, positions = hot_gas(openmm.NonbondedForce.PME)
    system.getForce(0).setPMEParameters(3.0, 16, 16, 16)
    tethers = openmm.CustomBondForce("strength*r^2")
    tethers.addGlobalParameter("strength", 2)
    tethers.addEnergyParameterDerivative("strength")
    for first in range(0, 200, 8):
        tethers.addBond(first, first + 2)
    system.addForce(tethers)
    return system, np.random.default_rng(1).normal(positions, 0.01)  # in a lattice the forces cancel


def joint_context(sample):
    context = start(sample, langevin(), **JOINT)
    evaluate(context)
    if HAS_GPU and count(context, "joint_evaluations") == 0:
        pytest.skip("needs a GPU of NVIDIA's")
    return context


def derivative(context):
    return context.getState(parameterDerivatives=True).getEnergyParameterDerivatives()["strength"]


def test_a_stale_list_adds_the_bonded_terms_once():
    system, positions = with_every_role()
    context = joint_context((system, positions))
    context.setPositions(positions + np.array([0.9, 0, 0]))
    assert_agree(evaluate(context), reference_for(context))
    assert count(context, "searches") == 2
    assert count(context, "joint_evaluations") == count(context, "evaluations")
    assert derivative(context) == pytest.approx(derivative(reference_context(context)), rel=1e-5)


def test_force_groups_leave_roles_out():
    context = joint_context(with_every_role())
    for groups in {0}, {1}:
        assert_agree(evaluate(context, groups), reference_for(context, groups))


def test_queued_steps_halt_and_have_the_bits_of_single_ones():
    queued, single = joint_context(with_every_role()), joint_context(with_every_role())
    assert np.array_equal(run(queued, [STEPS]), run(single, [1] * STEPS, look=True))
    assert count(queued, "halts") > 1
    assert count(queued, "joint_evaluations") == count(queued, "evaluations") > STEPS


def test_separate_launches_can_be_asked_for():
    context = start(with_every_role(), langevin(), CLUSTERPAIR_LAUNCHES="separate")
    assert_agree(evaluate(context), reference_for(context))
    assert count(context, "joint_evaluations") == 0 < count(context, "evaluations")
