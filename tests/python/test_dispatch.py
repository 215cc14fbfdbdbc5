"""Which kernel evaluates a force, and what `describe` says about it."""

import os
import subprocess
import sys

import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce
from samples import ATOMS, among_inert_atoms, chains_and_ions
from support import (
    HAS_GPU,
    assert_agree,
    assert_same_bits,
    create_context,
    engine_context,
    engines,
    evaluate,
    reference_for,
    same_device,
)


def plain_system(method=ClusterPairForce.PME):
    system, _, positions = chains_and_ions(method)
    xml = openmm.XmlSerializer.serialize(system).replace('type="ClusterPairForce"', 'type="NonbondedForce"')
    return openmm.XmlSerializer.deserialize(xml), positions


@pytest.mark.parametrize("platform", ["Reference", "CPU"])
def test_other_platforms_run_openmms_kernel(platform):
    system, _, positions = chains_and_ions()
    context = create_context(system, positions, platform)
    (description,) = clusterpair.describe(context)
    assert description["engine"] == "openmm"
    assert "OpenCL" in description["reason"] and platform in description["reason"]
    assert_agree(evaluate(context), evaluate(create_context(*plain_system(), platform)))


def test_package_needs_no_opencl(tmp_path):
    script = """
import clusterpair, openmm
system = openmm.System()
system.addParticle(1)
force = clusterpair.ClusterPairForce()
force.addParticle(1, 1, 1)
system.addForce(force)
print(clusterpair.describe(openmm.Context(system, openmm.VerletIntegrator(1)))[0]["reason"])
print(open("/proc/self/maps").read())
"""
    environment = {**os.environ, "OPENMM_PLUGIN_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert "this Context uses Reference" in output
    assert "libOpenMMClusterPair.so" in output and "OpenCL.so" not in output


def test_plain_force_stays_on_openmm_beside_the_engine():
    system, positions = plain_system(ClusterPairForce.CutoffPeriodic)
    system.addForce(ClusterPairForce(system.getForce(0)))
    context = create_context(system, positions, "OpenCL")
    stock, ours = clusterpair.describe(context)
    assert (stock["engine"], ours["engine"]) == ("openmm", "clusterpair")
    assert "accelerate" in stock["reason"]
    assert_agree(evaluate(context), reference_for(context))


def test_variable_puts_a_plain_force_on_the_engine(monkeypatch):
    monkeypatch.setenv("OPENMM_CLUSTERPAIR", "1")
    context = engine_context(*plain_system())
    assert "OPENMM_CLUSTERPAIR=1" in clusterpair.describe(context)[0]["reason"]
    assert_agree(evaluate(context), reference_for(context))


def test_references_follow_an_accelerated_force():
    system, positions = plain_system()
    force = system.getForce(0)
    earlier = create_context(system, positions, "Reference")
    clusterpair.accelerate(system)
    context = engine_context(system, positions)
    assert_agree(evaluate(context), evaluate(earlier))
    force.setParticleParameters(0, 1.5, 0.3, 0.5)
    force.updateParametersInContext(context)
    assert_agree(evaluate(context), reference_for(context))
    assert abs(evaluate(context).energy - evaluate(earlier).energy) > 1


def test_description():
    system, force, positions = chains_and_ions()
    force.setName('a "name"\\\n with ü')
    context = engine_context(system, positions)
    evaluate(context)
    (description,) = clusterpair.describe(context)
    assert description["name"] == force.getName()
    assert description["device"] == context.getPlatform().getPropertyValue(context, "DeviceName")
    assert "ewald" in description["flavour"]
    assert description["coulomb_mesh"] == {"alpha": 3.6, "size": [40, 42, 44], "curvature": 0}
    assert 0 < description["list_entries"] <= description["list_capacity"]
    assert 0 < description["clusters"] < ATOMS
    assert description["list_radius"] >= 0.9
    assert "stage_seconds" not in description


def test_timers(monkeypatch):
    monkeypatch.setenv("CLUSTERPAIR_TIMERS", "1")
    system, _, positions = chains_and_ions()
    context = engine_context(system, positions)
    assert_agree(evaluate(context), reference_for(context))
    assert clusterpair.describe(context)[0]["stage_seconds"]["pairs"] > 0


def test_barrier_lanes(monkeypatch):
    monkeypatch.setenv("CLUSTERPAIR_LANES", "barrier")
    system, _, positions = chains_and_ions(ClusterPairForce.CutoffPeriodic)
    context = engine_context(system, positions)
    assert clusterpair.describe(context)[0]["lanes"] == "barrier"
    assert_agree(evaluate(context), reference_for(context))


def test_system_without_a_nonbonded_force():
    system = openmm.System()
    system.addParticle(1)
    assert engines(create_context(system, [(0, 0, 0)], "Reference")) == set()


def test_plain_force_that_follows_ours_keeps_its_charges_on_a_second_device():
    system, positions = plain_system(ClusterPairForce.CutoffPeriodic)
    system.addForce(ClusterPairForce(system.getForce(0)))
    other = openmm.XmlSerializer.clone(system.getForce(0))
    for index in range(other.getNumParticles()):
        charge, sigma, epsilon = other.getParticleParameters(index)
        other.setParticleParameters(index, charge * (index % 3), sigma, epsilon)
    system.removeForce(0)
    system.addForce(other)
    context = create_context(system, positions, "OpenCL", **same_device(2))
    assert [entry["engine"] for entry in clusterpair.describe(context)] == ["clusterpair", "openmm"]
    for _ in range(2):
        assert_agree(evaluate(context), reference_for(context))


def test_disable_pme_stream_keeps_the_work_on_one_queue():
    system, force, positions = chains_and_ions()
    if HAS_GPU:
        positions = among_inert_atoms(system, force, positions)
    contexts = [engine_context(system, positions, DisablePmeStream=value) for value in ("false", "true")]
    assert [clusterpair.describe(context)[0]["queues"] for context in contexts] == [3, 1]
    assert_same_bits(*map(evaluate, contexts))
