"""`python -m clusterpair check` and `run`."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys

import numpy as np
import openmm
import pytest

from clusterpair.__main__ import main
from clusterpair._commands import check
from clusterpair._devices import Device
from clusterpair._library import PACKAGE_DIR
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


def test_check_passes_with_no_variable_set_and_reports(monkeypatch, tmp_path):
    monkeypatch.delenv("POCL_WORK_GROUP_METHOD")
    result = execute(*COMMAND, "check", "--report", tmp_path / "report.json")
    assert result.returncode == 0, result.stderr
    assert "Platform 0, device 0" in result.stdout and "OK" in result.stdout
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["verdict"] == "OK" and "cl_khr" in report["devices"][0]["answers"]["extensions"]
    assert list(report["relative_errors"]) == ["nonbonded force", "custom forces", "bonded forces", "step"]
    kinds = [entry["kind"] for entry in report["describe"] if entry["engine"] == "clusterpair"]
    assert kinds == [
        "NonbondedForce",
        *2 * ["CustomNonbondedForce"],
        "LocalEnergyMinimizer",
        "LangevinMiddleIntegrator",
    ]


def spoil_charge(context):
    (force,) = (
        force for force in context.getSystem().getForces() if isinstance(force, openmm.NonbondedForce)
    )
    force.setParticleParameters(1, 0.41, 1, 0)
    force.updateParametersInContext(context)


@pytest.mark.parametrize(
    ("spoil", "first_part"),
    [
        (spoil_charge, "nonbonded force"),
        (lambda context: context.setParameter("lambda", 0.601), "custom forces"),
        (lambda context: context.getIntegrator().setFriction(5.1), "step"),
    ],
)
def test_check_names_a_mismatch(monkeypatch, capsys, tmp_path, spoil, first_part):
    class Spoiled(check.Comparison):
        def __init__(self, properties):
            super().__init__(properties)
            spoil(self.context)

    monkeypatch.setattr(check, "Comparison", Spoiled)
    assert main(["check", "--report", str(tmp_path / "report.json")]) == 1
    message = f"disagrees with the Reference platform in: {first_part}"
    assert message in capsys.readouterr().err
    assert message in json.loads((tmp_path / "report.json").read_text())["verdict"]


def test_check_with_a_report_that_cannot_be_written(capsys, tmp_path):
    assert main(["check", "--report", str(tmp_path / "missing" / "report.json")]) == 1
    assert "Cannot write the report" in capsys.readouterr().err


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
    result = execute(*COMMAND, "run", "--require-engine", "my script.py", "--help", status, cwd=tmp_path)
    assert result.returncode == status and "never ran" not in result.stderr, result.stderr
    expected = evaluate(create_context(system, positions, "Reference")).energy
    assert float(result.stdout.split()[-1]) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("options", "script", "status"),
    [
        ([], "exit 0", 0),
        ([], "kill -KILL $$", 137),
        (["--require-engine"], "exit 0", 1),
        (["--require-engine"], "exit 3", 3),
    ],
)
def test_run_keeps_the_status_unless_the_engine_is_required(options, script, status):
    result = execute(*COMMAND, "run", *options, "sh", "-c", script)
    assert result.returncode == status
    assert "the engine never ran in sh" in result.stderr


@pytest.mark.parametrize("module", [["-m", "job"], ["-mjob"], ["-m", "absent"]])
def test_run_takes_a_module_as_python_does(tmp_path, module):
    (tmp_path / "job.py").write_text("import sys\nprint(__name__, sys.argv, sys.path[0])\nsys.exit(4)")
    words = [*module, "--", "-h", "--redirect", "-m", "two words"]
    ours, pythons = (execute(*start, *words, cwd=tmp_path) for start in ([*COMMAND, "run"], [sys.executable]))
    assert (ours.returncode, ours.stdout) == (pythons.returncode, pythons.stdout)
    assert ours.returncode == (1 if "absent" in module else 4)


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


def test_program_dies_with_run(tmp_path):
    words = [*COMMAND, "run", "sh", "-c", "echo; exec sleep 100"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, env={**os.environ, "TMPDIR": tmp_path}) as process:
        process.stdout.readline()
        process.kill()
        assert select.select([process.stdout], [], [], 30)[0] and process.stdout.read() == b""


def test_run_inside_run_with_awkward_paths(tmp_path):
    """The script loads no plugin of ours, so only the preload library can put it on the engine."""
    folder = tmp_path / "a b:c"
    shutil.copytree(PACKAGE_DIR, folder / "clusterpair")
    (tmp_path / "libOpenMMOpenCL.so").symlink_to(
        f"{openmm.version.openmm_library_path}/plugins/libOpenMMOpenCL.so"
    )
    script = """
import openmm
system, force = openmm.System(), openmm.NonbondedForce()
system.addParticle(1)
force.addParticle(1, 1, 0)
system.addForce(force)
context = openmm.Context(system, openmm.VerletIntegrator(1))
context.setPositions([(0, 0, 0)])
context.getState(energy=True)
"""
    environment = {**os.environ, "TMPDIR": str(folder), "OPENMM_PLUGIN_DIR": str(tmp_path)}
    words = [*COMMAND, "run", *COMMAND, "run", sys.executable, "-c", script]
    result = execute(*words, cwd=folder, env=environment)
    assert (result.returncode, result.stderr) == (0, "")
