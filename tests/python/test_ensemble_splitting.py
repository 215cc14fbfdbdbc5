"""An Ensemble that the device cannot hold is split."""

from pathlib import Path

import pytest

from platform_support import machine, run

SCRIPT = """
import numpy as np
from ensemble_support import batches, gas, member
from step_support import motion_of, verlet
import clusterpair

members = [member(gas(), verlet(), k + 1) for k in range(11)]
checkpoints = [context.createCheckpoint() for context in members]
for context in members:
    context.getIntegrator().step(10)
expected = np.array([motion_of(context)[0] for context in members])

def step():
    for context, checkpoint in zip(members, checkpoints):
        context.loadCheckpoint(checkpoint)
    ensemble = clusterpair.Ensemble(members)
    ensemble.step(10)
    assert [context.getStepCount() for context in members] == [10] * len(members)
    assert np.abs([motion_of(context)[0] for context in members] - expected).max() < 1e-5
    return ensemble

def assert_split(ensemble):
    found = batches(ensemble)
    assert None not in found and found == sorted(found) and found[:2] == [0, 0] and found[-1] > 0, found
"""


def run_with(mock, script, **variables):
    run(SCRIPT + script, **machine(mock, None, PYTHONPATH=Path(__file__).parent, **variables))


def test_members_take_turns_when_the_memory_runs_out(mock):
    script = """
limit_buffers = ctypes.CDLL(os.environ["MOCK"]).limit_buffers
limit_buffers(ctypes.c_size_t(1_200_000))
assert_split(step())
limit_buffers(ctypes.c_size_t(100_000))
assert all(entry["batch"] is None and "no room" in entry["reason"] for entry in step().describe())
"""
    run_with(mock, script)


@pytest.mark.exhaustive
def test_more_members_than_the_largest_buffer_holds_form_several_batches(mock):
    run_with(mock, "assert_split(step())", MOCK_MAX_BUFFER=8_000_000)
