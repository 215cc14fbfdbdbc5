"""What a MinimizationReporter sees of the engine's minimizer, and what it may do."""

import signal

import numpy as np
import openmm
import pytest

from host_support import atom_order, moving_system
from minimizer_support import Recorder, minimize, minimizing_context
from support import evaluate, positions_of, reference_for


@pytest.fixture
def context():
    """OpenMM has reordered its atoms, and wrapped some into the box."""
    system, _, positions = moving_system()
    for chain in range(0, 228, 4):
        system.addConstraint(chain, chain + 1, 0.11)
    context = minimizing_context(system, positions + np.array([2.4, 0, 0]))
    assert atom_order(context) != sorted(atom_order(context))
    return context


def test_it_gets_each_iteration_with_its_values(context):
    reporter = Recorder()
    minimize(context, 10, 30, reporter)
    assert len(reporter.reports) == 30
    energies = [report["system energy"] for report in reporter.reports]
    assert np.all(np.diff(energies) < 0)
    last, expected, positions = reporter.reports[-1], reference_for(context), positions_of(context)
    assert np.array_equal(last["x"], positions) and positions[:, 0].min() > 2
    assert last["system energy"] == pytest.approx(expected.energy, rel=1e-5)
    assert last["restraint energy"] == last["restraint strength"] == 0
    spans = positions[1:228:4] - positions[0:228:4]
    errors = np.abs(np.linalg.norm(spans, axis=1) / 0.11 - 1)
    assert last["max constraint error"] == pytest.approx(errors.max(), abs=1e-12)
    assert errors.max() < 1e-7
    # The gradient and the force differ only by pulls along the constraints.
    rest = last["grad"] + expected.forces
    assert np.abs(np.cross(rest[0:228:4], spans / 0.11)).max() < 0.3 < np.abs(rest).max()
    rest[0:228:4] += rest[1:228:4]
    assert np.abs(np.delete(rest, slice(1, 228, 4), axis=0)).max() < 0.3


def test_it_can_stop_the_search(context):
    reporter = Recorder(lambda iteration: iteration == 5)  # after which the stiffnesses would be probed
    minimize(context, 10, 0, reporter)
    assert len(reporter.reports) == 6
    assert np.array_equal(positions_of(context), reporter.reports[-1]["x"])


def test_ctrl_c_stops_it_in_the_same_iteration(context):
    reporter = Recorder(lambda iteration: iteration == 9 and signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        minimize(context, 10, 0, reporter)
    assert len(reporter.reports) == 10
    assert np.array_equal(positions_of(context), reporter.reports[-1]["x"])
    assert evaluate(context).energy == pytest.approx(reporter.reports[-1]["system energy"], rel=1e-6)
    minimize(context, 10, 5)
    assert evaluate(context).energy < reporter.reports[-1]["system energy"]


def test_it_may_set_the_positions_and_read_the_state(context):
    def look(_):
        context.setPositions(reporter.reports[-1]["x"])
        assert evaluate(context).energy == pytest.approx(reporter.reports[-1]["system energy"], rel=1e-5)

    context.setStepCount(4999)  # OpenMM would reorder after 250 calls
    reporter = Recorder(look)
    minimize(context, 0, 260, reporter)
    assert len(reporter.reports) == 260
    assert np.array_equal(positions_of(context), reporter.reports[-1]["x"])
    assert positions_of(context)[:, 0].mean() > 3


def test_setting_the_positions_disturbs_neither_a_fixed_particle_nor_a_failure():
    def look(iteration):
        context.setPositions(reporter.reports[-1]["x"])
        if iteration == 3:
            raise ValueError("enough")

    system, _, positions = moving_system()
    system.setParticleMass(0, 0)
    context, reporter = minimizing_context(system, positions + np.array([4.8, 0, 0])), Recorder(look)
    with pytest.raises(ValueError, match="enough"):
        minimize(context, 10, 0, reporter)
    assert np.abs(positions_of(context) - positions - [4.8, 0, 0]).max() < 0.13
    assert np.abs(positions_of(context) - reporter.reports[-1]["x"]).max() < 1e-12


def test_it_may_not_reorder_the_atoms(context):
    bonds = context.getSystem().getForce(1)
    bonds.setBondParameters(1, 0, 2, 0.16, 1e5)  # so that the chains are no longer alike
    with pytest.raises(openmm.OpenMMException, match="reorder"):
        minimize(context, 10, 2, Recorder(lambda _: bonds.updateParametersInContext(context)))


def test_a_force_that_fails_leaves_the_best_point():
    def compute(state):
        calls.append(state.getPositions(asNumpy=True)._value)
        if len(calls) == 4:
            raise ValueError("no licence")
        return np.sum(calls[-1] ** 4), -4 * calls[-1] ** 3

    calls, system = [], openmm.System()
    system.addParticle(1)
    system.addForce(openmm.PythonForce(compute))
    context = minimizing_context(system, [(3, 2, 1)])
    with pytest.raises(openmm.OpenMMException, match="no licence"):
        minimize(context)
    assert np.array_equal(positions_of(context), calls[2])
