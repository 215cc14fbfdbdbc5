"""Many Contexts on one device, and one Context on several."""

import ctypes
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openmm
import pytest

from clusterpair import ClusterPairForce, describe
from clusterpair._devices import list_devices
from host_support import (
    assert_matches_stock,
    assert_same_motion,
    both_contexts,
    moving_system,
    water_box,
)
from support import assert_same_bits, create_context, engine_context, engines, evaluate, on_gpu, plain

POCL = "Portable Computing Language"
SEEDS = range(4)
HEAP_NOISE = 50_000  # bytes; less than one buffer of the water box's positions


def start(seed):
    """Each seed has its own positions, charges and flavour."""
    system, force, positions = moving_system(
        [ClusterPairForce.PME, ClusterPairForce.CutoffPeriodic][seed % 2], seed=seed
    )
    force.setParticleParameters(0, 0.1 * seed, 0.3, 0.5)
    context = engine_context(system, positions)
    context.setVelocities(np.random.default_rng(seed).normal(0, 0.6, positions.shape))
    return context


def simulate(seed):
    context = start(seed)
    context.getIntegrator().step(60)
    return evaluate(context)


@pytest.fixture(scope="module")
def results_alone():
    return list(map(simulate, SEEDS))


def in_new_processes(count):
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize("executor", [ThreadPoolExecutor, in_new_processes])
def test_contexts_side_by_side_give_what_they_give_alone(results_alone, executor):
    with executor(len(SEEDS)) as pool:
        results = list(pool.map(simulate, [*SEEDS, *SEEDS]))
    for result, expected in zip(results, 2 * results_alone, strict=True):
        assert_same_bits(result, expected)


def test_contexts_are_created_moved_between_threads_and_destroyed_in_any_order(results_alone):
    random = np.random.default_rng(1)
    contexts = {}
    # Each seed's turns: create, three times 20 steps, destroy.
    for seed in random.permutation(np.repeat(SEEDS, 5)).tolist():
        with ThreadPoolExecutor(1) as thread:
            if seed not in contexts:
                contexts[seed] = thread.submit(start, seed).result()
            elif contexts[seed].getStepCount() < 60:
                thread.submit(contexts[seed].getIntegrator().step, 20).result()
            else:
                assert_same_bits(evaluate(contexts.pop(seed)), results_alone[seed])
    assert not contexts


class HeapStatistics(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = (
        ("before_hblkhd", 4 * ctypes.c_size_t),
        ("hblkhd", ctypes.c_size_t),
        ("before_uordblks", 2 * ctypes.c_size_t),
        ("uordblks", ctypes.c_size_t),
        ("rest", 2 * ctypes.c_size_t),
    )


def resources():
    """Heap bytes in use, open files and threads. The buffers of a CPU device are on the heap too."""
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = HeapStatistics
    heap = mallinfo2()
    files, threads = (len(list(Path("/proc/self", name).iterdir())) for name in ("fd", "task"))
    return heap.uordblks + heap.hblkhd, files, threads


def growth_per_context(with_engine, count):
    """The median, because caches fill at first."""
    system, force, positions = water_box()
    if not with_engine:
        system.removeForce([each.this for each in system.getForces()].index(force.this))
    history = []
    for _ in range(count):
        context = create_context(system, positions, "OpenCL")
        evaluate(context)
        assert engines(context) == ({"clusterpair"} if with_engine else set())
        del context
        history.append(resources())
    return np.median(np.diff(history, axis=0), axis=0)


@pytest.mark.parametrize("count", [8, pytest.param(500, marks=pytest.mark.exhaustive)])
def test_contexts_leave_nothing_of_the_engine_behind(count):
    """OpenMM itself keeps a thread and some buffers of every Context, even without a nonbonded force."""
    with in_new_processes(1) as process:  # where no earlier test's memory is being given back
        without = process.submit(growth_per_context, False, min(count, 40)).result()
        ours = process.submit(growth_per_context, True, count).result()
    assert abs(ours[0] - without[0]) < HEAP_NOISE
    assert (ours[1:] <= without[1:]).all()


def check_split_context(make_system, **properties):
    system, force, positions = make_system()
    ours, stock = both_contexts(system, positions, **properties)
    assert_same_motion(ours, stock)
    (description,) = describe(ours)
    shares = description["list_entries_by_device"]
    assert len(shares) == description["device_count"] == 2 and min(shares) > sum(shares) / 5
    assert_same_bits(evaluate(ours), evaluate(ours))

    for context in ours, stock:
        (each,) = (f for f in context.getSystem().getForces() if isinstance(f, openmm.NonbondedForce))
        each.setParticleParameters(42, -0.6, 0.32, 0.8)
        each.updateParametersInContext(context)
    ours.getIntegrator().step(100)
    assert_matches_stock(ours, stock)
    terms = force.getEnergyTermsInContext(ours)
    assert sum(map(plain, terms.values())) == pytest.approx(
        plain(force_group_energy(stock, force.getForceGroup())), rel=1e-4
    )


def force_group_energy(context, group):
    return context.getState(energy=True, groups={group}).getPotentialEnergy()


def one_device_twice():
    system, _, positions = moving_system()
    context = engine_context(system, positions)
    value = context.getPlatform().getPropertyValue
    return {
        "OpenCLPlatformIndex": value(context, "OpenCLPlatformIndex"),
        "DeviceIndex": ",".join(2 * [value(context, "DeviceIndex")]),
    }


@pytest.mark.parametrize("make_system", [moving_system, on_gpu(water_box)])
def test_one_device_named_twice(make_system):
    check_split_context(make_system, **one_device_twice())


def test_barostat_and_collective_variable_on_two_devices():
    system, force, positions = moving_system()
    holder = openmm.CustomCVForce("-0.25*energy")
    holder.addCollectiveVariable("energy", ClusterPairForce(force))
    system.addForce(holder)
    system.addForce(openmm.MonteCarloBarostat(3000, 300, 2))
    ours, stock = both_contexts(system, positions, **one_device_twice())
    volume = ours.getState().getPeriodicBoxVolume()
    ours.getIntegrator().step(50)
    assert ours.getState().getPeriodicBoxVolume() < volume
    assert_matches_stock(ours, stock)


def check_two_pocl_devices():
    first, second = (device for device in list_devices() if device.platform_name == POCL)
    indices = f"{first.device_index},{second.device_index}"
    check_split_context(moving_system, OpenCLPlatformIndex=str(first.platform_index), DeviceIndex=indices)


@pytest.mark.skipif(not any(device.platform_name == POCL for device in list_devices()), reason="needs PoCL")
def test_two_pocl_devices(monkeypatch):
    monkeypatch.setenv("POCL_DEVICES", "cpu cpu")  # read once, when a process loads the driver
    with in_new_processes(1) as process:
        process.submit(check_two_pocl_devices).result()
