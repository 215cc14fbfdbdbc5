"""What accelerate and restore do to the rest of a System, and to references into it."""

import ctypes
import os
import pickle
import subprocess
import sys

import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce
from clusterpair._library import handle
from conversion_support import LORENTZ_BERTHELOT, PLAIN, add_custom_force, plain_sample
from samples import add_bonds, chains_and_ions
from support import assert_same_bits, create_context, evaluate

serialize = openmm.XmlSerializer.serialize


@pytest.fixture
def sample():
    """A NonbondedForce, a custom force with its Lennard-Jones term, and bonds."""
    system, nonbonded, positions = plain_sample()
    custom = add_custom_force(system, PLAIN + LORENTZ_BERTHELOT)
    add_bonds(system)
    return system, nonbonded, custom, positions


def test_only_the_class_of_the_nonbonded_force_changes(sample):
    system, nonbonded, custom, _ = sample
    before, addresses = serialize(system), [force.this for force in system.getForces()]
    assert clusterpair.accelerate(system).splitlines() == [
        "Force 0 (NonbondedForce) is now a ClusterPairForce.",
        "Force 1 (CustomNonbondedForce) stays as it is, and follows onto the engine.",
    ]
    assert [force.this for force in system.getForces()] == addresses and custom.this == addresses[1]
    assert not ClusterPairForce.cast(nonbonded).usesExtensions()
    assert clusterpair.restore(system) == "Force 0 (NonbondedForce) is now a NonbondedForce."
    assert serialize(system) == before and not ClusterPairForce.isinstance(nonbonded)


def test_a_second_call_changes_nothing(sample):
    system, *_ = sample
    clusterpair.accelerate(system)
    once, address = serialize(system), int(system.getForce(0).this)
    assert "Force 0 (NonbondedForce) was already a ClusterPairForce." in clusterpair.accelerate(system)
    assert serialize(system) == once and int(system.getForce(0).this) == address
    clusterpair.restore(system)
    once = serialize(system)
    assert clusterpair.restore(system) == "The System has no ClusterPairForce."
    assert serialize(system) == once


def test_an_error_in_restore_changes_nothing():
    system, force, _ = chains_and_ions()
    force.setCombinationRule(force.Geometric)
    broken = ClusterPairForce(force)
    broken.setCombinationRule(force.TypeTable)
    system.addForce(broken)
    before = serialize(system)
    with pytest.raises(openmm.OpenMMException, match="the table has 0 types"):
        clusterpair.restore(system)
    assert serialize(system) == before


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_later_edits_act_as_on_plain_openmm(sample):
    system, _, _, positions = sample
    stock = openmm.XmlSerializer.clone(system)
    earlier, expected = (create_context(each, positions, "Reference") for each in (system, stock))
    clusterpair.accelerate(system)
    later = create_context(system, positions, "Reference")
    before = evaluate(later)
    for edited, contexts in (system, [earlier, later]), (stock, [expected]):
        nonbonded, custom, _ = edited.getForces()
        nonbonded.setParticleParameters(3, 0.1, 0.3, 1)
        custom.setParticleParameters(5, [0.35, 2])
        for context in contexts:
            nonbonded.updateParametersInContext(context)
            custom.updateParametersInContext(context)
    assert abs(evaluate(expected).energy - before.energy) > 1
    for context in earlier, later:
        assert_same_bits(evaluate(context), evaluate(expected))


def test_the_result_survives_pickling(sample):
    system, _, _, positions = sample
    clusterpair.accelerate(system)
    copy = pickle.loads(pickle.dumps(system))
    assert_same_bits(*(evaluate(create_context(each, positions, "Reference")) for each in (copy, system)))


def test_without_a_nonbonded_force_nothing_changes(sample):
    system, *_ = sample
    system.removeForce(0)
    before = serialize(system)
    assert "no ClusterPairForce to follow. Call clusterpair.enable()" in clusterpair.accelerate(system)
    assert serialize(system) == before


def test_forces_inside_others_are_reported(sample):
    system, nonbonded, _, _ = sample
    container = openmm.CustomCVForce("a+b")
    container.addCollectiveVariable("a", openmm.XmlSerializer.clone(nonbonded))
    container.addCollectiveVariable("b", ClusterPairForce(nonbonded))
    system.addForce(container)
    assert "(CustomCVForce) was left as it is: the NonbondedForce inside" in clusterpair.accelerate(system)
    assert "(CustomCVForce) was left as it is: the ClusterPairForce inside" in clusterpair.restore(system)


@pytest.mark.parametrize("function", [clusterpair.accelerate, clusterpair.restore])
def test_only_a_system_is_accepted(function):
    with pytest.raises(TypeError, match="expected an OpenMM System, not NonbondedForce"):
        function(openmm.NonbondedForce())


ANOTHER_PLUGIN = """
#include "openmm/NonbondedForce.h"
#include "openmm/System.h"
struct Sliced : OpenMM::NonbondedForce { double scale = 0.5; };
extern "C" void add(OpenMM::System *system) { system->addForce(new Sliced); }
"""


def test_another_plugins_subclass_is_left(tmp_path):
    library, system = tmp_path / "sliced.so", openmm.System()
    command = [f"{sys.prefix}/bin/c++", "-shared", "-fPIC", "-xc++", "-", "-o", library]
    command += [f"-I{sys.prefix}/include", f"-L{sys.prefix}/lib", "-lOpenMM"]
    subprocess.run(command, input=ANOTHER_PLUGIN, text=True, env=os.environ | {"LD_PRELOAD": ""}, check=True)
    ctypes.CDLL(str(library)).add(handle(system, openmm.System))
    assert "was left as it is: it is another plugin's subclass" in clusterpair.accelerate(system)
    assert not ClusterPairForce.isinstance(system.getForce(0))
