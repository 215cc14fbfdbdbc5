"""The Python examples run as they are. tests/install builds and runs the C example."""

import csv
import math
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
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
    *_, last_report, first_engine, second_engine = output.splitlines()
    step, energy, temperature = map(float, last_report.split(","))
    assert step == 2 and energy < -150_000 and 250 < temperature < 350
    engines = {first_engine, second_engine}
    assert engines == {f"Engine of {name}: clusterpair" for name in ("NonbondedForce", "LennardJones")}


def numbers_after(label, output):
    numbers = [float(text) for text in re.search(rf"{label}: +(\S+) \+- (\S+)", output).groups()]
    assert all(map(math.isfinite, numbers)) and "Engine: clusterpair" in output
    return numbers


def test_hydration(monkeypatch, tmp_path):
    monkeypatch.setenv("PYMBAR_DISABLE_JAX", "1")  # which would compile for longer than the rest takes
    output = run_example(
        "hydration.py", "--samples=2", "--interval=2", "--minimize=5", "--width=2.1", cwd=tmp_path
    )
    numbers_after("TI", output)
    numbers_after("MBAR", output)
    assert "Windows that share launches: 17" in output
    # Each leg's derivative against the slope of the energies that were sampled with it.
    data = np.load(tmp_path / "hydration.npz")
    slopes, energies = data["slopes"], data["energies"]
    assert slopes[2, :, 0] == pytest.approx(2 * (energies[2, :, 1] - energies[2, :, 3]), abs=0.05)
    # The soft core has a pole at 1, so it takes seven states around 0.25.
    stencil = 12 * np.array([1, -9, 45, 0, -45, 9, -1]) / 60
    assert slopes[13, :, 1] == pytest.approx(energies[13, :, 10:] @ stencil, rel=0.01, abs=0.1)


def test_viscosity(tmp_path):
    output = run_example("viscosity.py", "--picoseconds=0.32", "--side=6", "--minimize=5", cwd=tmp_path)
    pressures = np.loadtxt(tmp_path / "pressure.csv", delimiter=",", skiprows=1)[:, 2]
    assert numbers_after("Pressure", output)[0] == pytest.approx(pressures.mean(), rel=0.01)
    numbers_after("Viscosity", output)
    # White noise has a known integral: half the variance of a shear component, times the interval.
    noise = np.random.default_rng(1).normal(0, 1000, (20_000, 3, 3))
    found = runpy.run_path(EXAMPLES / "viscosity.py")["green_kubo"](noise, 10, 2)
    assert found == pytest.approx(1e3 * 1e-26 * 0.5e16 * 0.5 * 2e-14 / (1.380649e-23 * 298), rel=0.05)


def test_ligand_residues(tmp_path):
    options = ["--dry", "--frames=5", "--interval=1", "--minimize=2", "--check=2"]
    output = run_example("ligand_residues.py", *options, cwd=tmp_path)
    numbers_after("All residues", output)
    assert "Ile78" in output and "Leu118" in output  # which line the cavity
    assert float(re.search(r"last frame: (\S+)", output)[1]) < 1e-3
    assert (tmp_path / "lysozyme.png").stat().st_size > 5000


def test_mmgbsa(tmp_path):
    output = run_example("mmgbsa.py", "--frames=5", "--interval=1", "--minimize=30", cwd=tmp_path)
    assert (
        -25 < numbers_after("Mechanics", output)[0] < -10 and 0 < numbers_after("Solvation", output)[0] < 10
    )
    again = run_example("mmgbsa.py", "--trajectory=complex.dcd", cwd=tmp_path)
    assert numbers_after("Binding", again) == numbers_after("Binding", output)


def run_manual(*names, cwd):
    page = "".join((EXAMPLES.parent / "docs" / name).read_text(encoding="utf-8") for name in names)
    (cwd / "manual.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)))
    return run_example(cwd / "manual.py", cwd=cwd)


@pytest.mark.exhaustive
def test_ensemble_in_the_manual(tmp_path):
    water = app.Modeller(app.Topology(), [])
    water.addSolvent(app.ForceField("amber14/tip3p.xml"), numAdded=250)
    app.PDBFile.writeFile(water.topology, water.positions, str(tmp_path / "solvated.pdb"))
    assert "[0, 0, 0]" in run_manual("ensembles.md", cwd=tmp_path)
    assert (tmp_path / "320K.dcd").stat().st_size > 2 * 12 * 750


@pytest.mark.exhaustive
def test_code_in_the_manual(monkeypatch, tmp_path):
    shutil.copy(Path(app.__file__).parent / "data" / "test.pdb", tmp_path / "solvated.pdb")
    monkeypatch.setenv("CLUSTERPAIR_TIMERS", "1")
    output = run_manual("usage.md", "potentials.md", cwd=tmp_path)
    assert "\nclusterpair\n" in output and re.search(r"^pairs +[1-9]", output, re.M)
