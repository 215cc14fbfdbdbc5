"""The replicas that the samplers make of one Context."""

import numpy as np
import openmm
import pytest

from clusterpair._replicas import Replicas, why_no_replicas
from custom_step_support import leapfrog
from ensemble_support import assert_same_state, batched, gas, member
from host_support import REORDER_PERIOD, atom_order
from step_support import verlet
from support import create_context, plain


def test_one_context_serves_replicas_while_its_order_and_wrapping_change():
    context, alone = member(gas(), verlet()), [member(gas(), verlet(), k + 1) for k in range(3)]
    replicas = Replicas(context, 3)
    for k, each in enumerate(alone):
        each.setPeriodicBoxVectors(*np.diag([2.4 + 0.1 * k] * 3))
        each.setParameter("lambda", k)
        each.setStepCount(REORDER_PERIOD - 10)
        batched([each, member(gas(), verlet())]).step(5 + 10 * k)  # the last two reorder
        context.loadCheckpoint(each.createCheckpoint())
        replicas.load(k)
    assert len({tuple(atom_order(each)) for each in alone}) > 1
    assert replicas.step(20) == [None] * 3
    for k, each in reversed(list(enumerate(alone))):
        replicas.store(k)
        each.getIntegrator().step(20)
        assert context.getParameter("lambda") == k
        assert_same_state(context, each)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_one_replica_is_tried_again_while_the_others_rest():
    context, alone = member(gas(), verlet()), member(gas(), verlet())
    replicas, start = Replicas(context, 2), context.getState(positions=True, velocities=True)
    replicas.load(0)
    context.setPositions(np.full((250, 3), np.nan))
    replicas.load(1)
    fine, failure = replicas.step(10)
    assert fine is None and str(failure).startswith("Particle coordinate is NaN")
    context.setState(start)
    replicas.load(1)
    assert replicas.step(10) == [None, None]
    alone.getIntegrator().step(10)
    for k in range(2):
        replicas.store(k)
        assert_same_state(context, alone)


def test_a_replica_that_took_no_step_gives_back_its_integrators_variables():
    context = member(gas(), leapfrog(mark=0))
    integrator, replicas = context.getIntegrator(), Replicas(context, 2)
    for k in range(2):
        integrator.setGlobalVariableByName("mark", k)
        integrator.setStepSize(0.001 * (k + 1))
        replicas.load(k)
    replicas.store(0)
    assert (integrator.getGlobalVariableByName("mark"), plain(integrator.getStepSize())) == (0, 0.001)


def test_refusals():
    reference = create_context(*gas(), "Reference")
    assert "Reference" in why_no_replicas(reference)
    with pytest.raises(openmm.OpenMMException, match=r"can have no replicas.*Reference"):
        Replicas(reference, 2)
    context = member(gas(), openmm.VariableVerletIntegrator(1e-4))
    assert why_no_replicas(context, stepping=False) is None
    replicas = Replicas(context, 2)
    for call, words in [
        (lambda: Replicas(context, 0), "must be positive"),
        (lambda: replicas.load(0), "VariableVerletIntegrator"),
        (lambda: replicas.load(2, stepping=False), "no replica 2"),
        (lambda: replicas.store(1), "has not been loaded"),
        (lambda: replicas.step(-1), "negative"),
    ]:
        with pytest.raises(openmm.OpenMMException, match=words):
            call()
