"""`enable`, what `describe` says of everything, and the warnings."""

import os
import subprocess
import sys

import numpy as np
import openmm
import pytest

import clusterpair
from clusterpair import ClusterPairForce
from host_support import ellipsoids, plain_copy
from samples import chains_and_ions
from support import assert_agree, create_context, engine_context, engines, evaluate, plain, reference_for


@pytest.fixture
def unchanged():
    system, _, positions = chains_and_ions()
    return plain_copy(system), positions


def test_enable_holds_for_later_contexts_and_leaves_the_system_alone(unchanged):
    system, positions = unchanged
    xml = openmm.XmlSerializer.serialize(system)
    earlier = create_context(system, positions, "OpenCL")
    clusterpair.enable()
    context = engine_context(system, positions)
    clusterpair.disable()
    assert engines(earlier) == engines(create_context(system, positions, "OpenCL")) == {"openmm"}
    assert_agree(evaluate(context), reference_for(context))
    assert "enable()" in clusterpair.describe(context)[0]["reason"]
    assert openmm.XmlSerializer.serialize(system) == xml


def test_enable_takes_no_system():
    with pytest.raises(TypeError, match="not a System"):
        clusterpair.enable(openmm.System())


@pytest.mark.parametrize("platform", ["OpenCL", "Reference"])
def test_describe_everything(platform):
    system, _, positions = chains_and_ions(ClusterPairForce.NoCutoff)
    system = plain_copy(system)
    system.addForce(openmm.HarmonicBondForce())
    system.addForce(ellipsoids(len(positions)))
    holder = openmm.CustomCVForce("inner")
    holder.addCollectiveVariable("inner", ellipsoids(len(positions)))
    system.addForce(holder)
    integrator = openmm.CompoundIntegrator()
    integrator.addIntegrator(openmm.VariableLangevinIntegrator(300, 1, 0.001))
    integrator.addIntegrator(openmm.VariableVerletIntegrator(0.001))
    clusterpair.enable()
    context = create_context(system, positions, platform, integrator)

    on_opencl = platform == "OpenCL"
    entries = clusterpair.describe(context, everything=True)
    assert [(entry["kind"], entry["index"], entry["engine"]) for entry in entries] == [
        ("NonbondedForce", 0, "clusterpair" if on_opencl else "openmm"),
        ("GayBerneForce", 2, "openmm"),
        *on_opencl * [("CustomCVForce", 3, "openmm"), ("GayBerneForce", None, "openmm")],
        ("LocalEnergyMinimizer", None, "clusterpair" if on_opencl else "openmm"),
        ("VariableLangevinIntegrator", None, "openmm"),
        ("VariableVerletIntegrator", None, "openmm"),
    ]
    for entry in (entry for entry in entries if entry["engine"] == "openmm"):
        assert (entry["kind"] if on_opencl else "uses Reference") in entry["reason"]
    del entries[0]["kind"]
    assert clusterpair.describe(context) == entries[:1]


def test_virial_and_terms_of_an_unchanged_system(unchanged):
    system, positions = unchanged
    accelerated, force, _ = chains_and_ions()
    twin = engine_context(accelerated, positions)
    with pytest.raises(openmm.OpenMMException, match=r"is not on it.*enable\(\)"):
        clusterpair.virial(create_context(system, positions, "OpenCL"))
    clusterpair.enable()
    system.addForce(openmm.NonbondedForce(system.getForce(0)))
    context = engine_context(system, positions)
    virial, terms = plain(force.getVirialInContext(twin)), force.getEnergyTermsInContext(twin)
    for chosen, count in (system.getForce(1), 1), (None, 2):
        assert np.allclose(plain(clusterpair.virial(context, chosen)), count * virial, rtol=1e-5, atol=1e-2)
        *own, custom = clusterpair.energy_terms(context, chosen).items()
        assert (custom[0], plain(custom[1])) == ("custom", 0)
        for name, value in own:
            assert plain(value) == pytest.approx(count * plain(terms[name]), rel=1e-5)
    with pytest.raises(openmm.OpenMMException, match="not a pair force of this Context"):
        clusterpair.virial(context, force)


WARNING_SCRIPT = """
import sys, openmm
system, force, other = openmm.System(), openmm.NonbondedForce(), openmm.GayBerneForce()
system.addParticle(1)
force.addParticle(1, 1, 0)
other.addParticle(0.3, 1, -1, -1, 0.3, 0.3, 0.3, 1, 1, 1)
def create(platform):
    for _ in range(2):
        openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatform(platform))
    print("after", platform, file=sys.stderr)
{}
create("CPU")
system.addForce(force)
{}
create("OpenCL")
create("CPU")
system.addForce(other)
create("OpenCL")
"""


@pytest.mark.parametrize(
    ("first", "second", "variable", "as_python_warning"),
    [
        ("import clusterpair; clusterpair.enable()", "", "", True),
        ("import clusterpair", "clusterpair.accelerate(system)", "", True),
        ("import clusterpair, warnings; warnings.simplefilter('error')", "", "1", False),
        ("", "", "1", False),
    ],
    ids=["enable", "accelerate", "warnings as errors", "no import"],
)
def test_lost_speed_is_told_once(first, second, variable, as_python_warning):
    lines = stderr_of(WARNING_SCRIPT.format(first, second), OPENMM_CLUSTERPAIR=variable)
    assert lines[:2] == ["after CPU", "after OpenCL"] and lines[3::2] == ["after CPU", "after OpenCL"]
    assert "uses the CPU platform" in lines[2] and "GayBerneForce of a Context stays" in lines[4]
    for line in lines[2], lines[4]:
        assert line.startswith("<string>:9: RuntimeWarning: " if as_python_warning else "ClusterPair: ")


def test_nothing_is_told_unless_the_engine_was_asked_for():
    assert all(
        line.startswith("after") for line in stderr_of(WARNING_SCRIPT.format("import clusterpair", ""))
    )


def test_enable_without_opencl_tells_why(tmp_path):
    script = WARNING_SCRIPT.split("def create")[0]
    script += "import clusterpair; clusterpair.enable(redirect=True); system.addForce(force)\n"
    script += "openmm.Context(system, openmm.VerletIntegrator(1))"
    assert "has no OpenCL platform" in stderr_of(script, OPENMM_PLUGIN_DIR=str(tmp_path))[0]


def stderr_of(script, **variables):
    """Without the source lines that Python may add to a warning."""
    words = [sys.executable, "-c", script]
    result = subprocess.run(
        words, env={**os.environ, **variables}, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    return [line for line in result.stderr.splitlines() if not line.startswith(" ")]
