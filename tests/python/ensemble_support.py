"""Members of an Ensemble, beside the same Contexts that step alone."""

import numpy as np
import openmm
import pytest

import clusterpair
from step_support import motion_of
from support import box_of, create_context, plain
from test_queued_steps import hot_gas


def gas(*more_forces):
    """The parameter `lambda` changes some charges, and `strength` is that of a field in group 2."""
    system, positions = hot_gas()
    pairs, field = system.getForce(0), openmm.CustomBondForce("strength*r")
    pairs.addGlobalParameter("lambda", 0)
    for atom in range(20):
        pairs.addParticleParameterOffset("lambda", atom, 0.1, 0, 0)
    field.addGlobalParameter("strength", 0)
    field.setForceGroup(2)
    for atom in range(0, len(positions), 4):
        field.addBond(atom, atom + 1)
    for force in field, *more_forces:
        system.addForce(force)
    return system, np.array(positions) - 1  # so that OpenMM wraps some


def member(sample, integrator, seed=1, precision="mixed", enabled=True):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENMM_CLUSTERPAIR", str(int(enabled)))
        context = create_context(*sample, "OpenCL", integrator, Precision=precision)
    context.computeVirtualSites()
    context.setVelocitiesToTemperature(600, seed)
    return context


def batches(ensemble):
    return [entry["batch"] for entry in ensemble.describe()]


def batched(contexts):
    ensemble = clusterpair.Ensemble(contexts)
    assert batches(ensemble) == [0] * len(contexts)
    return ensemble


def assert_same_state(ours, alone, tolerance=1e-5):
    """The tolerance is in nm, and 100 times that in nm/ps."""
    found, expected = motion_of(ours), motion_of(alone)
    assert np.abs(found[0] - expected[0]).max() < tolerance
    assert np.abs(found[1] - expected[1]).max() < 100 * tolerance
    assert (ours.getTime(), ours.getStepCount()) == (alone.getTime(), alone.getStepCount())
    assert np.array_equal(box_of(ours), box_of(alone))
    states = [context.getState(energy=True) for context in (ours, alone)]
    for read in openmm.State.getPotentialEnergy, openmm.State.getKineticEnergy:
        assert plain(read(states[0])) == pytest.approx(plain(read(states[1])), rel=10 * tolerance)


class Twins:
    """`make` builds member k. Each is built twice, and its twin steps alone."""

    def __init__(self, make, count=2):
        self.members, self.alone = ([make(k) for k in range(count)] for _ in range(2))
        self.ensemble = batched(self.members)

    def pair(self, k):
        return self.members[k], self.alone[k]

    def step(self, steps, tolerance=1e-5):
        starts = list(map(motion_of, self.alone))
        self.ensemble.step(steps)
        for ours, alone, start in zip(self.members, self.alone, starts, strict=True):
            alone.getIntegrator().step(steps)
            assert np.abs(motion_of(alone)[0] - start[0]).max() > 100 * tolerance
            assert_same_state(ours, alone, tolerance)
