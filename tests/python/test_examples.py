"""The Python examples run as they are. tests/install builds and runs the C example."""

import csv
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from openmm import app

EXAMPLES = Path(__file__).parents[2] / "examples"


def run_example(name, *arguments, cwd):
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_demo(tmp_path):
    output = run_example("demo.py", cwd=tmp_path)
    assert "Engine: clusterpair" in output and "100.0%" in output and "force error" in output


def test_amber_pdb(tmp_path):
    *_, last_report, engine = run_example(
        "amber_pdb.py", "--steps=10", "--minimize=3", cwd=tmp_path
    ).splitlines()
    step, energy, temperature = map(float, last_report.split(","))
    assert step == 10 and energy < -100_000 and 150 < temperature < 350
    assert engine == "Engine: clusterpair"


def test_virial_and_terms(tmp_path):
    output = run_example("virial_and_terms.py", "--steps=10", cwd=tmp_path)
    with (tmp_path / "terms.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 10
    assert f"{float(rows[-1]['coulomb (kJ/mol)']):.2f}" in output


def test_charmm_membrane(tmp_path):
    output = run_example("charmm_membrane.py", "--steps=2", "--minimize=0", cwd=tmp_path)
    assert "(LennardJones) was absorbed" in output and "table of" in output and "was left" not in output
    *_, last_report, engine = output.splitlines()
    step, energy, temperature = map(float, last_report.split(","))
    assert step == 2 and energy < -150_000 and 250 < temperature < 350
    assert engine == "Engine: clusterpair"


@pytest.mark.exhaustive
def test_code_in_the_usage_page(monkeypatch, tmp_path):
    page = (EXAMPLES.parent / "docs" / "usage.md").read_text()
    (tmp_path / "usage.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)))
    shutil.copy(Path(app.__file__).parent / "data" / "test.pdb", tmp_path / "solvated.pdb")
    monkeypatch.setenv("CLUSTERPAIR_TIMERS", "1")
    output = run_example(tmp_path / "usage.py", cwd=tmp_path)
    assert "\nclusterpair\n" in output and re.search(r"^pairs +[1-9]", output, re.M)
