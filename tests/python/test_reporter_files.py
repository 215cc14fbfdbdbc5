"""What the reporters do to their files: bad input loses nothing, and any name stays one column's."""

import csv
import gzip
import io
from pathlib import Path

import openmm
import pytest

from clusterpair import EnergyTermsReporter, InteractionEnergyReporter, PressureReporter
from host_support import engine_simulation
from samples import ATOMS, TRICLINIC_BOX

ODD_NAMES = ["two\nlines", "dos\r\nlines", "mac\rlines", 'a "b", c', "=1+1", "A:12", "Å β", " ", ""]
STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def simulation():
    return engine_simulation(box=TRICLINIC_BOX)


def report(simulation, reporter):
    reporter.report(simulation, simulation.context.getState())


def rows_of(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def with_odd_names(path, **options):
    return InteractionEnergyReporter(
        path, 1, {name: [k] for k, name in enumerate(ODD_NAMES)}, [[50]], **options
    )


def with_one_name_twice(path, **options):
    return InteractionEnergyReporter(path, 1, {"a:b": [0], "a": [4]}, {"c": [8], "b:c": [12]}, **options)


REPORTERS = {
    "odd_names.csv.gz": with_odd_names,
    "pressure.csv": lambda path, **options: PressureReporter(path, 1, **options),
    "terms.csv": lambda path, **options: EnergyTermsReporter(path, 1, **options),
}


@pytest.mark.parametrize("append", [False, True])
@pytest.mark.parametrize(
    ("group", "words"),
    [([], "has no atom"), ([ATOMS], "System's are 0 to"), ([1, 1], "twice"), ([0, 1], "overlap")],
)
def test_bad_groups_leave_the_file_as_it_was(simulation, tmp_path, group, words, append):
    path = tmp_path / "energies.csv"
    report(simulation, InteractionEnergyReporter(path, 1, [[0]], [[8]]))
    path.write_bytes(earlier := path.read_bytes() + b"1,0.0")
    with pytest.raises(openmm.OpenMMException, match=words):
        report(simulation, InteractionEnergyReporter(path, 1, [[0]], [group], append=append))
    assert path.read_bytes() == earlier


def test_a_context_that_cannot_answer_leaves_the_file_as_it_was(simulation, tmp_path):
    path, boxless = tmp_path / "results.csv", engine_simulation(method=openmm.NonbondedForce.NoCutoff)
    path.write_text("earlier results")
    with pytest.raises(openmm.OpenMMException, match="needs a periodic box"):
        report(boxless, PressureReporter(path, 1))
    with pytest.raises(openmm.OpenMMException, match="not a pair force of this Context"):
        report(simulation, EnergyTermsReporter(path, 1, openmm.NonbondedForce()))
    assert path.read_text() == "earlier results"
    reporter = PressureReporter(path, 1)
    for _ in range(2):
        report(simulation, reporter)
    assert [row[0] for row in rows_of(path)] == ["step", "0", "0"]


def test_what_needs_no_context_is_refused_at_once(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text("earlier results")
    with pytest.raises(ValueError, match="two columns would be named 'coulomb a:b:c"):
        with_one_name_twice(path)
    with pytest.raises(ValueError, match="two columns would be named 'coulomb 1:0"):
        InteractionEnergyReporter(io.StringIO(), 1, {1: [0], "1": [1]}, [[8]])
    with pytest.raises(UnicodeEncodeError):
        InteractionEnergyReporter(path, 1, {"\udcff": [0]}, [[8]])
    with pytest.raises(FileNotFoundError):
        PressureReporter(tmp_path / "nowhere" / "results.csv", 1)
    with pytest.raises(TypeError, match="a path or an open text file, not NoneType"):
        PressureReporter(None, 1)
    assert path.read_text() == "earlier results"
    path.write_text("step;time (ps)\n")
    with pytest.raises(ValueError, match=r"column 1 is 'step;time \(ps\)', not 'step'"):
        PressureReporter(path, 1, append=True)
    path.write_text('"' + 200_000 * "x")
    with pytest.raises(ValueError, match="not this reporter's header"):
        PressureReporter(path, 1, append=True)


@pytest.mark.parametrize("name", ["energies.csv", "energies.csv.gz"])
def test_any_name_stays_text_and_can_be_appended_to(simulation, tmp_path, name):
    for _ in range(2):
        report(simulation, with_odd_names(tmp_path / name, append=True))
    header, first, second = rows_of(tmp_path / name)
    assert header[2 : 2 + len(ODD_NAMES)] == [f"coulomb {each}:0 (kJ/mol)" for each in ODD_NAMES]
    assert first == second and len(first) == len(header) and float(first[2]) != 0


def test_a_cut_row_is_noticed_under_a_header_of_many_lines(simulation, tmp_path):
    path = tmp_path / "energies.csv"
    report(simulation, InteractionEnergyReporter(path, 1, {"a\r\nb": [0]}, [[8]]))
    whole = rows_of(path)
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.warns(RuntimeWarning, match="was cut short"):
        report(simulation, InteractionEnergyReporter(path, 1, {"a\r\nb": [0]}, [[8]], append=True))
    assert rows_of(path) == whole


def test_an_editor_may_change_the_line_breaks_in_a_name(simulation, tmp_path):
    path = tmp_path / "energies.csv"
    report(simulation, with_odd_names(path))
    path.write_bytes(b"\r\n".join(path.read_bytes().splitlines()))
    report(simulation, with_odd_names(path, append=True))
    _, first, second = rows_of(path)
    assert first == second


@pytest.mark.parametrize(
    ("name", "create"),
    [
        ("0.2.0/one_name_twice.csv", with_one_name_twice),
        *(
            (f"{release}/{name}", create)
            for release in ("0.2.0", "0.3.0")
            for name, create in REPORTERS.items()
        ),
    ],
)
def test_the_files_of_a_release_can_be_appended_to(simulation, tmp_path, name, create):
    path = tmp_path / Path(name).name
    path.write_bytes((STORED / name).read_bytes())
    report(simulation, create(path, append=True))
    *kept, added = rows_of(path)
    assert kept == rows_of(STORED / name) and len(kept) == 2 and len(added) == len(kept[0])
