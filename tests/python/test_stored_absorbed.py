"""Systems in which 0.2.0's accelerate absorbed a custom force, and a log of one, stay whole for ever."""

import csv
import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from openmm import Platform, VerletIntegrator, XmlSerializer, app

import clusterpair
from support import Result, assert_agree, create_context, engine_context, engines, evaluate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FOLDER = Path(__file__).parent / "stored" / "0.2.0" / "absorbed"
RESULTS = json.loads((FOLDER / "results.json").read_text())
POSITIONS = np.array(RESULTS.pop("positions"))
each_system = pytest.mark.parametrize("name", RESULTS)


def load(name):
    return XmlSerializer.deserialize((FOLDER / f"{name}.xml").read_text())


def expected(name):
    return Result(RESULTS[name]["energy"], np.array(RESULTS[name]["forces"]))


@each_system
def test_each_copy_has_the_energy_that_it_had(name):
    assert "<Absorption" in (FOLDER / f"{name}.xml").read_text()
    pickled = pickle.loads((FOLDER / "systems.pickle").read_bytes())[name]
    for system in load(name), pickled, XmlSerializer.clone(load(name)):
        assert_agree(evaluate(create_context(system, POSITIONS, "Reference")), expected(name), 1e-11)
    # That platform works in single precision, and interpolates erfc.
    assert_agree(evaluate(create_context(pickled, POSITIONS, "CPU")), expected(name), 1e-4)


@each_system
def test_the_engine_gives_that_energy(name):
    assert_agree(evaluate(engine_context(load(name), POSITIONS)), expected(name))


@each_system
def test_restore_gives_it_without_the_plugin(name):
    system = load(name)
    assert "is now a NonbondedForce" in clusterpair.restore(system)
    assert "ClusterPair" not in XmlSerializer.serialize(system)
    context = create_context(system, POSITIONS, "Reference")
    (energy, forces), stored = evaluate(context), expected(name)
    # OpenMM integrates a custom force's long-range correction to 1e-5 of less than 1 kJ/mol.
    assert energy == pytest.approx(stored.energy, rel=1e-11, abs=1e-5 * (name in ("nbfix", "power4")))
    assert np.abs(forces - stored.forces).max() <= 1e-11 * np.abs(forces).max()
    own_group = evaluate(create_context(load(name), POSITIONS, "Reference"), {2})
    assert_agree(evaluate(context, {2}), own_group)


def append_two_rows(system, path):
    """Repeats the run of the stored log. Returns the header, the log's rows and the new ones."""
    pack = gzip.compress if path.suffix == ".gz" else bytes
    path.write_bytes(pack((FOLDER / "nbfix.csv").read_bytes()))
    platform = Platform.getPlatformByName("OpenCL")
    simulation = app.Simulation(app.Topology(), system, VerletIntegrator(0.002), platform)
    simulation.context.setPositions(POSITIONS)
    assert engines(simulation.context) == {"clusterpair"}
    for _ in range(2):
        simulation.reporters[:] = [clusterpair.EnergyTermsReporter(path, 1, append=True)]
        simulation.step(1)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as stream:
        header, *rows = csv.reader(stream)
    return header, *np.split(np.array(rows, float), [2])


def test_the_log_goes_on_with_the_stored_system(tmp_path):
    _, earlier, added = append_two_rows(load("nbfix"), tmp_path / "terms.csv")
    assert (tmp_path / "terms.csv").read_text().startswith((FOLDER / "nbfix.csv").read_text())
    assert added == pytest.approx(earlier, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("name", ["terms.csv", "terms.csv.gz"])
def test_the_log_gains_a_column_if_the_script_builds_the_system_anew(tmp_path, name):
    system = load("nbfix_before")
    clusterpair.accelerate(system)
    with pytest.warns(RuntimeWarning, match="gets the column custom") as caught:
        header, earlier, added = append_two_rows(system, tmp_path / name)
    assert len(caught) == 1 and header[-1] == "custom (kJ/mol)"
    assert np.array_equal(earlier[:, :-1], np.loadtxt(FOLDER / "nbfix.csv", delimiter=",", skiprows=1))
    assert np.isnan(earlier[:, -1]).all()
    moved = [header.index(f"{term} (kJ/mol)") for term in ("lennard_jones", "dispersion_correction")]
    assert added[:, -1] == pytest.approx(earlier[:, moved].sum(axis=1), rel=1e-5)
    earlier[:, moved] = 0
    assert added[:, :-1] == pytest.approx(earlier[:, :-1], rel=1e-5, abs=1e-4)
