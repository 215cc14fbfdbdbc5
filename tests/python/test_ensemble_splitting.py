"""An Ensemble that the device cannot hold is split."""

from pathlib import Path

from platform_support import machine, run

SCRIPT = """
import numpy as np
from ensemble_support import batches, gas, member
from step_support import motion_of, verlet
import clusterpair

mock = ctypes.CDLL(os.environ["MOCK"])
mock.take_largest_buffer.restype = ctypes.c_size_t
members = [member(gas(), verlet(), k + 1) for k in range(5)]
checkpoints = [context.createCheckpoint() for context in members]

def step(count):
    for context, checkpoint in zip(members, checkpoints):
        context.loadCheckpoint(checkpoint)
    ensemble = clusterpair.Ensemble(members[:count])
    ensemble.step(10)
    assert [context.getStepCount() for context in members[:count]] == [10] * count
    assert np.abs([motion_of(context)[0] for context in members[:count]] - expected[:count]).max() < 1e-5
    return ensemble

for context in members:
    context.getIntegrator().step(10)
expected = np.array([motion_of(context)[0] for context in members])
"""


def run_with(mock, script, **variables):
    run(SCRIPT + script, **machine(mock, None, PYTHONPATH=Path(__file__).parent, **variables))


def test_members_take_turns_when_the_memory_runs_out(mock):
    script = """
mock.take_largest_buffer()
step(2)
mock.limit_buffers(ctypes.c_size_t(mock.take_largest_buffer()))
found = batches(step(5))
assert found in ([0, 0, 0, 1, 1], [0, 0, 1, 1, 2]), found
mock.limit_buffers(ctypes.c_size_t(50_000))
assert all(entry["batch"] is None and "no room" in entry["reason"] for entry in step(5).describe())
"""
    run_with(mock, script)


def test_more_members_than_the_largest_buffer_holds_form_several_batches(mock):
    script = """
found = batches(step(5))
assert found in ([0, 0, 0, 1, 1], [0, 0, 1, 1, 2]), found
"""
    run_with(mock, script, MOCK_MAX_BUFFER=8_000_000)
