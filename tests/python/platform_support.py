"""Scripts in processes of their own, on machines that the sources in mocks/ pretend to be."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import HAS_GPU

PRELUDE = """
import ctypes, os, openmm
from openmm import Platform, app

def names():
    return [Platform.getPlatform(index).getName() for index in range(Platform.getNumPlatforms())]

system, force = openmm.System(), openmm.NonbondedForce()
for charge in (1, -1):
    system.addParticle(1)
    force.addParticle(charge, 1, 0)
system.addForce(force)

def create(*platform_and_properties):
    context = openmm.Context(system, openmm.VerletIntegrator(1), *platform_and_properties)
    context.setPositions([(0, 0, 0), (1, 0, 0)])
    return context

def value(context, name):
    return context.getPlatform().getPropertyValue(context, name)

def assert_on_engine(context):
    import clusterpair
    assert context.getPlatform().getName() == "OpenCL"
    assert clusterpair.describe(context)[0]["engine"] == "clusterpair"

def fastest():
    return max(map(Platform.getPlatform, range(Platform.getNumPlatforms())), key=Platform.getSpeed)

def assert_refused(message, *platform_and_properties):
    try:
        create(*platform_and_properties)
    except openmm.OpenMMException as error:
        assert message in str(error), error
    else:
        raise AssertionError("no error")

def mock_force(name):
    ctypes.CDLL(os.environ["MOCK"]).add_forces()
    return openmm.XmlSerializer.deserialize(f'<Force type="{name}"/>')

def assert_right_energy(context):
    assert abs(context.getState(energy=True).getPotentialEnergy()._value + 138.9355) < 1e-3
"""
LOAD_MOCK = "Platform.loadPluginLibrary(os.environ['MOCK'])\n"
RUN = [sys.executable, "-m", "clusterpair", "run"]
AMD = "Advanced Micro Devices, Inc."
needs_a_cpu_alone = pytest.mark.skipif(HAS_GPU, reason="the mock stands in for a GPU")


def build_mock(folder):
    library, prefix = folder / "libMock.so", Path(sys.prefix)
    options = ["-shared", "-fPIC", "-DCL_TARGET_OPENCL_VERSION=120", f"-I{prefix}/include", f"-L{prefix}/lib"]
    options += ["-Wl,-soname,libhsa-runtime64.so.1", "-lOpenMM", "-o", library]
    sources = Path(__file__).with_name("mocks").glob("*.cpp")
    subprocess.run([prefix / "bin" / "c++", *sources, *options], check=True)
    return library


def machine(mock, vendor="NVIDIA", **variables):
    """The variables for a machine whose OpenCL has that vendor's card, or with None only a CPU."""
    return {"MOCK": mock, "LD_PRELOAD": mock, **({"MOCK_VENDOR": vendor} if vendor else {}), **variables}


def cache_in(folder):
    """The variables that give the plugin another cache, and leave PoCL its own."""
    pocl = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pocl" / "kcache"
    return {"POCL_CACHE_DIR": os.environ.get("POCL_CACHE_DIR", str(pocl)), "XDG_CACHE_HOME": str(folder)}


def run(script, *command, **variables):
    """Returns stderr."""
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    environment.pop("OPENMM_DEFAULT_PLATFORM", None)
    words = [*command, sys.executable, "-c", PRELUDE + script]
    result = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stderr
