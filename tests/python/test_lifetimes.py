"""References and Contexts stay valid through accelerate and restore, and no memory piles up."""

import ctypes
import gc
import os
import re
from pathlib import Path

import numpy as np
import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce
from conversion_support import LORENTZ_BERTHELOT, add_custom_force, plain_sample
from support import assert_agree, assert_same_bits, create_context, engine_context, evaluate, plain

REPULSION = "c12/r^12" + LORENTZ_BERTHELOT


@pytest.mark.parametrize("platform", ["Reference", "CPU"])
def test_on_the_system_that_a_context_returns(platform):
    system, _, positions = plain_sample()
    add_custom_force(system, REPULSION)
    context = create_context(system, positions, platform)
    expected = evaluate(context)
    for function in 2 * (clusterpair.accelerate, clusterpair.restore):
        function(context.getSystem())
        gc.collect()
        assert clusterpair.describe(context)[0]["engine"] == "openmm"
        assert_agree(evaluate(context), expected)
        context.reinitialize(preserveState=True)
        assert_agree(evaluate(context), expected, 1e-4)


@pytest.mark.parametrize("base", [openmm.NonbondedForce, ClusterPairForce])
def test_references_of_a_subclass_follow(base):
    system, force = openmm.System(), type("Mine", (base,), {})()
    for _ in range(2):
        system.addParticle(1)
        force.addParticle(1, 0.3, 0)
    system.addForce(force)
    for charge, function in enumerate((clusterpair.accelerate, clusterpair.restore)):
        function(system)
        assert ClusterPairForce.isinstance(force) == (function is clusterpair.accelerate)
        force.setParticleParameters(0, charge, 0.3, 0)
        assert plain(system.getForce(0).getParticleParameters(0)[0]) == charge


def test_an_earlier_context_refuses_updates_from_a_restored_force():
    system, force, positions = plain_sample()
    clusterpair.accelerate(system)
    ClusterPairForce.cast(force).setCombinationRule(ClusterPairForce.Geometric)
    earlier = create_context(system, positions, "Reference")
    expected = evaluate(earlier)
    for function in (clusterpair.restore, clusterpair.accelerate):
        function(system)
        with pytest.raises(openmm.OpenMMException, match=r"before accelerate or restore.*reinitialize"):
            force.updateParametersInContext(earlier)
        assert_same_bits(evaluate(earlier), expected)
    earlier.reinitialize(preserveState=True)
    force.updateParametersInContext(earlier)
    assert_agree(evaluate(earlier), expected, 1e-7)  # OpenMM integrates the custom force's correction


def test_an_earlier_context_has_no_virial():
    system, force, positions = plain_sample()
    earlier = create_context(system, positions, "OpenCL")
    clusterpair.accelerate(system)
    with pytest.raises(openmm.OpenMMException, match="before accelerate or restore"):
        ClusterPairForce.cast(force).getVirialInContext(earlier)


def test_the_engine_outlasts_restore():
    system, _, positions = plain_sample()
    clusterpair.accelerate(system)
    context = engine_context(system, positions)
    before = evaluate(context)
    clusterpair.restore(context.getSystem())
    assert_same_bits(evaluate(context), before)


def bytes_in_use():
    class Statistics(ctypes.Structure):
        _fields_ = (("counts", ctypes.c_size_t * 10),)

    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = Statistics
    gc.collect()
    counts = mallinfo().counts
    return counts[4] + counts[7]  # hblkhd and uordblks: mapped, and on the heap


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer replaces the allocator")
def test_rounds_keep_no_memory_and_a_system_frees_all():
    def build():
        system, force = openmm.System(), openmm.NonbondedForce()
        for i in range(20000):
            system.addParticle(1)
            force.addParticle(0, 0.3 + 0.01 * (i % 3), 1)
        system.addForce(force)
        return system

    def rounds(system, count):
        for _ in range(count):
            clusterpair.accelerate(system)
            clusterpair.restore(system)
            clusterpair.accelerate(system)
            ClusterPairForce.cast(system.getForce(0)).setTypeTable(*np.ones((2, 150, 150)))
        return bytes_in_use()

    rounds(build(), 2)
    empty, system = bytes_in_use(), build()
    size = bytes_in_use() - empty
    after_two = rounds(system, 2)
    assert size > 400_000 and rounds(system, 10) - after_two < size / 4
    del system
    assert bytes_in_use() - empty < size / 4


@pytest.mark.skipif("ASAN_OPTIONS" not in os.environ, reason="only for .ci/sanitize-plugin")
def test_the_sanitizer_sees_the_plugin_that_runs():
    system, _, positions = plain_sample()
    clusterpair.accelerate(system)
    engine_context(system, positions)
    mapped = set(re.findall(r"/\S*libOpenMMClusterPair(?:OpenCL)?\.so", Path("/proc/self/maps").read_text()))
    assert len(mapped) == 2 and all(b"__asan_report" in Path(path).read_bytes() for path in mapped)
