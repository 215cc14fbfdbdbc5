"""`python -m clusterpair check` and `run`."""

import os
import signal
import subprocess
import sys

import numpy as np
import openmm
import pytest

import clusterpair
from clusterpair.__main__ import main
from clusterpair._commands import check
from clusterpair._devices import Device
from samples import chains_and_ions
from support import create_context, evaluate

COMMAND = [sys.executable, "-m", "clusterpair"]
UNCHANGED_SCRIPT = """
import sys, numpy, openmm
system = openmm.XmlSerializer.deserialize(open("system.xml").read())
context = openmm.Context(system, openmm.VerletIntegrator(1))
context.setPositions(numpy.load("positions.npy"))
print(context.getState(energy=True).getPotentialEnergy()._value)
sys.exit(int(sys.argv[2]))
"""


def execute(*words, **options):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False, **options)


def test_check_passes_with_no_variable_set(monkeypatch):
    monkeypatch.delenv("POCL_WORK_GROUP_METHOD")
    result = execute(*COMMAND, "check")
    assert result.returncode == 0, result.stderr
    assert "Platform 0, device 0" in result.stdout and "OK" in result.stdout


def test_check_fails_on_a_mismatch(monkeypatch, capsys):
    def accelerate_wrongly(system):
        clusterpair.accelerate(system)
        (force,) = filter(clusterpair.ClusterPairForce.isinstance, system.getForces())
        force.setParticleParameters(1, 0.41, 1, 0)

    monkeypatch.setattr(check, "accelerate", accelerate_wrongly)
    assert main(["check"]) == 1
    assert "disagrees" in capsys.readouterr().err


def test_check_without_a_driver(tmp_path):
    environment = {**os.environ, "OCL_ICD_VENDORS": str(tmp_path)}
    environment.pop("OCL_ICD_FILENAMES", None)
    result = execute(*COMMAND, "check", env=environment)
    assert result.returncode == 1
    assert "Install a driver" in result.stderr and "Traceback" not in result.stderr


def test_check_without_openmms_opencl_platform(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENMM_PLUGIN_DIR", str(tmp_path))
    result = execute(*COMMAND, "check")
    assert result.returncode == 1
    assert "has not loaded its OpenCL platform" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("version", "method", "advice"),
    [("3.1+debian", "cbs", "pocl-cpu>=7.1"), ("7.1", "loopvec", "METHOD=cbs")],
)
def test_check_knows_pocls_traps(monkeypatch, capsys, version, method, advice):
    pocl = Device(0, 0, "cpu", "Portable Computing Language", version, is_gpu=False)
    monkeypatch.setattr(check, "list_devices", lambda: [pocl])
    monkeypatch.setenv("POCL_WORK_GROUP_METHOD", method)
    assert main(["check"]) == 1
    assert advice in capsys.readouterr().err


def test_check_of_a_device_that_is_not_there(capsys):
    assert main(["check", "--platform-index", "99"]) == 1
    assert "OpenCLPlatformIndex" in capsys.readouterr().err


@pytest.mark.parametrize("status", [0, 7])
def test_run_puts_an_unchanged_script_on_the_engine(tmp_path, status):
    system, _, positions = chains_and_ions()
    xml = openmm.XmlSerializer.serialize(system).replace('type="ClusterPairForce"', 'type="NonbondedForce"')
    (tmp_path / "system.xml").write_text(xml)
    np.save(tmp_path / "positions.npy", positions)
    (tmp_path / "my script.py").write_text(UNCHANGED_SCRIPT)
    result = execute(*COMMAND, "run", "my script.py", "--help", status, cwd=tmp_path)
    assert result.returncode == status and "never ran" not in result.stderr, result.stderr
    expected = evaluate(create_context(system, positions, "Reference")).energy
    assert float(result.stdout.split()[-1]) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("script", "status"), [("exit 0", 1), ("exit 3", 3), ("kill -KILL $$", 137)])
def test_run_fails_if_the_engine_never_ran(script, status):
    result = execute(*COMMAND, "run", "sh", "-c", script)
    assert result.returncode == status
    assert "the engine never ran in sh" in result.stderr


def test_run_passes_arguments_as_they_are():
    words = ["--", "-h", "two words", "$HOME"]
    assert execute(*COMMAND, "run", "printf", "%s\\n", *words).stdout.splitlines() == words


def test_run_of_a_missing_program(tmp_path):
    result = execute(*COMMAND, "run", tmp_path / "missing.py")
    assert result.returncode == 127
    assert "cannot run" in result.stderr and "missing.py" in result.stderr


def test_run_forwards_a_request_to_stop():
    program = """
import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit(5))
print(flush=True)
time.sleep(60)
"""
    with subprocess.Popen(
        [*COMMAND, "run", sys.executable, "-c", program], stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 5
