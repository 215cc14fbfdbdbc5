"""`python -m clusterpair bench`."""

import gzip
import json
import lzma
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openmm
import pytest
from openmm import app

import clusterpair
from clusterpair.__main__ import main
from clusterpair._bench import BenchmarkError, engines, timing
from clusterpair._bench.systems import BUILT_IN, read_system
from samples import ATOMS, RECTANGULAR_BOX, add_bonds, chains_and_ions
from support import create_context, plain

QUICK = ["--precision", "single", "--seconds", "0.1", "--step-fs", "1"]
FILES = ["--files", "system.xml", "state.xml"]


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """Writes a user's files into the working directory. The System has been accelerated already."""
    monkeypatch.chdir(tmp_path)
    system, _, positions = chains_and_ions()
    add_bonds(system)
    state = create_context(system, positions, "Reference").getState(positions=True)
    (tmp_path / "system.xml").write_text(openmm.XmlSerializer.serialize(system))
    (tmp_path / "state.xml").write_text(openmm.XmlSerializer.serialize(state))
    return system, positions


def test_table_json_and_plot(sample, tmp_path, capsys):
    assert main(["bench", *FILES, *QUICK, "--json", "out.json", "--plot", "out.svg"]) == 0
    results = json.loads((tmp_path / "out.json").read_text())["results"]
    stock, ours = results[0], results[-1]
    assert (stock["engine"], ours["engine"]) == ("opencl", "clusterpair")
    assert stock["engine_bytes_per_atom"] is None and ours["engine_bytes_per_atom"] > 0
    assert 0 < ours["force_difference"] < 1e-5
    assert ours["speed_up"] == pytest.approx(ours["ns_per_day"] / stock["ns_per_day"])
    assert ours["ns_per_day"] == pytest.approx(1e-6 * 86400 / (1e-6 * ours["microseconds_per_step"]))
    table, plot = capsys.readouterr().out, (tmp_path / "out.svg").read_text()
    for result in results:
        assert result["atoms"] == ATOMS and result["device"] in table
        assert f"{result['microseconds_per_step']:.1f}" in table and f"{result['ns_per_day']:.4g}" in plot


def test_an_ensemble_is_timed_by_the_step_of_one_member(sample, monkeypatch):
    steps, step = [], clusterpair.Ensemble.step

    def counted_step(ensemble, count):
        steps.append(count)
        step(ensemble, count)

    monkeypatch.setattr(clusterpair.Ensemble, "step", counted_step)
    # By this clock the ensemble's step takes 6 ms.
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: 6e-3 * sum(steps)))
    trial = timing.EnsembleTrial(3, *sample, 1, {"Precision": "single"})
    assert trial.sample(0.05) == pytest.approx(timing.SAMPLES * [2e-3])
    assert trial.contexts[-1].getStepCount() == 1 + sum(steps)


def test_an_ensemble_has_a_row_of_its_own(sample, tmp_path, capsys):
    words = ["--engines", "clusterpair", "--members", "2", "--json", "out.json", "--plot", "out.svg"]
    assert main(["bench", *FILES, *QUICK, *words]) == 0
    alone, together = json.loads((tmp_path / "out.json").read_text())["results"]
    assert (alone["members"], together["members"], together["engine"]) == (1, 2, "ensemble")
    assert together["speed_up"] == pytest.approx(together["ns_per_day"] / alone["ns_per_day"])
    assert "ensemble" in capsys.readouterr().out and "as an ensemble" in (tmp_path / "out.svg").read_text()


def test_members_must_share_their_launches(sample, monkeypatch, capsys):
    with pytest.raises(SystemExit):
        main(["bench", "--members", "1"])
    assert "at least 2 members" in capsys.readouterr().err
    monkeypatch.setenv("CLUSTERPAIR_STEP", "0")
    with pytest.raises(BenchmarkError, match="would run in turn"):
        timing.EnsembleTrial(2, *sample, 1, {"Precision": "single"})


@pytest.mark.parametrize(("engine", "period"), [("opencl", 250), ("clusterpair", 5000)])
@pytest.mark.parametrize("seconds", [0.3, 3, 11, 50])
def test_a_step_includes_its_share_of_the_reordering(engine, period, seconds, monkeypatch):
    class Run:
        """A step takes 1 ms, and the last of each period 30 ms more."""

        count = clock = 0

        def step(self, steps):
            self.clock += 1e-3 * steps + 0.03 * ((self.count + steps) // period - self.count // period)
            self.count += steps

        def getStepCount(self):
            return self.count

        def setStepCount(self, count):
            self.count = count

    run = Run()
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: run.clock))
    monkeypatch.setattr(engines, "energy_of", lambda context: 0)
    samples = timing.Trial.sample(SimpleNamespace(engine=engine, context=run, integrator=run), seconds)
    assert samples == pytest.approx(timing.SAMPLES * [1e-3 + 0.03 / period], rel=1e-9)


@pytest.mark.parametrize(("name", "atoms"), [("villin", 8867), ("membrane", 32512)])
def test_built_in_systems_need_only_openmms_python_package(name, atoms):
    assert BUILT_IN[name].pdb.is_relative_to(openmm.__path__[0])
    system, positions = BUILT_IN[name].build()
    assert system.getNumParticles() == len(positions) == atoms


@pytest.mark.gpu
def test_default_system(capsys):
    assert main(["bench", "--seconds", "0.2"]) == 0
    assert "membrane" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["start.PDB", "pdb1abc.ent", "start.cif", "start.mmCIF", "start.pdbx"])
def test_files_as_users_save_them(sample, tmp_path, name):
    writer = app.PDBFile if name.endswith(("PDB", "ent")) else app.PDBxFile
    _, positions = sample
    topology = app.Topology()
    chain = topology.addChain()
    for _ in positions:
        topology.addAtom("AR", app.element.argon, topology.addResidue("AR", chain))
    topology.setPeriodicBoxVectors(1.25 * RECTANGULAR_BOX)
    with (tmp_path / name).open("w", encoding="utf-8-sig", newline="\r" if "ent" in name else "\r\n") as file:
        writer.writeFile(topology, positions * openmm.unit.nanometer, file)
    (tmp_path / f"{name}.GZ").write_bytes(gzip.compress((tmp_path / name).read_bytes()))
    (tmp_path / "system.XML.Xz").write_bytes(lzma.compress((tmp_path / "system.xml").read_bytes()))
    system, read = read_system(tmp_path / "system.XML.Xz", tmp_path / f"{name}.GZ")
    assert np.abs(read - positions).max() < 1e-4
    assert np.allclose(list(map(plain, system.getDefaultPeriodicBoxVectors())), 1.25 * RECTANGULAR_BOX)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["lysozyme"], "no system called lysozyme"),
        (["--files", "missing.xml", "state.xml"], "Cannot read a System from missing.xml"),
        (["--files", "state.xml", "system.xml"], "holds a State, not a System"),
        (["--files", "cut.xml", "state.xml"], "Cannot read a System from cut.xml"),
        (["--files", "system.xml", str(BUILT_IN["villin"].pdb)], f"has {ATOMS} particles, but"),
        (["--files", "empty.pdb", "state.xml"], "empty.pdb: it is empty"),
        (["--files", "system.xml", "empty.pdb"], "empty.pdb: it is empty"),
        (["--files", "system.xml", "remarks.pdb"], "it holds no atoms"),
        (["--files", "system.xml", "packed.pdb"], "if it is compressed"),
        (["--files", "system.xml", "misnamed.cif"], "not in the format of a .cif file"),
        (["--files", "system.xml", "."], "Is a directory"),
        ([*FILES, "--json", "state.xml"], "would be overwritten"),
        ([*FILES, "--json", "missing/out.json"], "Cannot write"),
        ([*FILES, "--plot", "out.doc"], "must end in"),
        ([*FILES, "--platform-index", "99"], "OpenCLPlatformIndex"),
    ],
)
def test_bad_input_is_refused_before_any_timing(sample, tmp_path, capsys, words, message):
    (tmp_path / "cut.xml").write_text((tmp_path / "system.xml").read_text()[:5000])
    (tmp_path / "empty.pdb").write_text("\n")
    (tmp_path / "remarks.pdb").write_text("REMARK 1\nEND\n")
    (tmp_path / "packed.pdb").write_bytes(gzip.compress(b"END\n", mtime=0))
    (tmp_path / "misnamed.cif").write_bytes(BUILT_IN["villin"].pdb.read_bytes()[:2000])
    assert main(["bench", *words]) == 1
    output = capsys.readouterr()
    assert message in output.err and not output.out


def test_stock_run_must_not_be_on_the_engine(sample, monkeypatch, capsys):
    monkeypatch.setenv("OPENMM_CLUSTERPAIR", "1")
    assert main(["bench", *FILES, *QUICK]) == 1
    assert "OPENMM_CLUSTERPAIR=1" in capsys.readouterr().err


def test_plugin_run_must_be_on_the_engine(sample, monkeypatch, capsys):
    clusterpair.restore(sample[0])
    Path("system.xml").write_text(openmm.XmlSerializer.serialize(sample[0]))
    monkeypatch.setattr(engines, "enable", clusterpair.disable)
    assert main(["bench", *FILES, *QUICK, "--engines", "clusterpair"]) == 1
    assert "would use openmm's kernels" in capsys.readouterr().err


def test_engines_must_share_a_device(sample, tmp_path, monkeypatch, capsys):
    names = iter(["one card", "another card"])
    monkeypatch.setattr(engines, "device_of", lambda context: next(names))
    assert main(["bench", *FILES, *QUICK, "--engines", "opencl", "clusterpair", "--json", "out.json"]) == 1
    assert "clusterpair ran on another card, but opencl ran on one card" in capsys.readouterr().err
    assert len(json.loads((tmp_path / "out.json").read_text())["results"]) == 1
