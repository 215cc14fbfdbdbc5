"""What earlier releases stored opens whole, and a large table is stored compactly."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import openmm
import pytest
from openmm import XmlSerializer

from clusterpair import ClusterPairForce
from stored.write import build, build_later_formats
from support import Result, assert_agree, create_context, engine_context, evaluate, plain, positions_of

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("stored/*/system.xml"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def results_of(release):
    values = json.loads((release / "results.json").read_text())
    return np.array(values["positions"]), Result(values["energy"], np.array(values["forces"]))


def load_xml(release):
    return XmlSerializer.deserialize((release / "system.xml").read_text())


def load_pickle(release):
    system, force = pickle.loads((release / "system_and_force.pickle").read_bytes())
    assert force.getLJModifier() == force.ForceSwitch
    assert XmlSerializer.serialize(force) == XmlSerializer.serialize(system.getForce(0))
    return system


def test_the_first_release_is_among_them():
    assert RELEASES[0].name == "0.1.0"


@each_release
@pytest.mark.parametrize("load", [load_xml, load_pickle])
def test_a_stored_system_is_whole(release, load):
    system, (positions, expected) = load(release), results_of(release)
    assert XmlSerializer.serialize(system) == XmlSerializer.serialize(build()[0])
    context = create_context(system, positions, "Reference")
    context.setParameter("progress", 0.75)
    assert_agree(evaluate(context), expected, 1e-11)


@each_release
def test_a_stored_system_runs_on_the_engine(release):
    positions, expected = results_of(release)
    context = engine_context(load_xml(release), positions)
    context.setParameter("progress", 0.75)
    assert_agree(evaluate(context), expected)


@each_release
def test_a_stored_checkpoint(release):
    positions, expected = results_of(release)
    context = create_context(load_xml(release), np.zeros((8, 3)), "Reference")
    context.loadCheckpoint((release / "reference.chk").read_bytes())
    assert context.getStepCount() == 10 and np.array_equal(positions_of(context), positions)
    assert_agree(evaluate(context), expected, 1e-11)


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name)
def test_the_later_formats_are_whole(release):
    xml = (release / "later_formats.xml").read_text()
    assert re.findall(r'clusterPairVersion="(\d)"', xml) == (
        ["2", "3"] if release.name == "0.2.0" else ["3", "3"]
    )
    loaded = XmlSerializer.deserialize(xml)
    assert XmlSerializer.serialize(loaded) == XmlSerializer.serialize(build_later_formats())


def test_a_small_table_is_written_as_the_first_release_wrote_it():
    def without_versions(xml):
        return re.sub(r'(openmm|clusterPair)Version="[^"]*"', "", xml)

    first = (RELEASES[0] / "system.xml").read_text()
    assert without_versions(XmlSerializer.serialize(build()[0])) == without_versions(first)


@pytest.fixture(scope="module")
def packed():
    """The smallest table that is packed, with zeros and both signs, and its XML."""
    halves = np.random.default_rng(0).normal(size=(3, 257, 257)) * np.array([1e-6, 1e-3, 0])[:, None, None]
    halves[2, 5, 9] = 5e-324
    table, force = halves + halves.transpose(0, 2, 1), ClusterPairForce()
    force.setTypeTable(*table)
    return table, XmlSerializer.serialize(force)


def test_a_packed_table_is_exact_and_small(packed):
    table, xml = packed
    loaded = ClusterPairForce.cast(XmlSerializer.deserialize(xml))
    assert np.array_equal(list(map(plain, loaded.getTypeTable())), table)
    assert len(xml) < 28 * 257 * 258 / 2


def test_format_version_2():
    """As its first release wrote it: 1, 2 and 0.5 in the last two rows."""
    rows = "<Row/>" * 255 + '<Row c12="z045v4fok2yo 0"/><Row c6="z1ci99jj7474" c4="yyvtgzbtx1q8"/>'
    empty = XmlSerializer.serialize(ClusterPairForce()).replace('PairVersion="3"', 'PairVersion="2"')
    assert 'PairVersion="2"' in empty
    xml = empty.replace('<TypeTable numTypes="0"/>', f'<TypeTable numTypes="257">{rows}</TypeTable>')
    expected = np.zeros((3, 257, 257))
    expected[:, 255, 255], expected[:, 256, 256] = (1, 0, 0), (0, 2, 0.5)
    table = ClusterPairForce.cast(XmlSerializer.deserialize(xml)).getTypeTable()
    assert np.array_equal(list(map(plain, table)), expected)


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r'c12="\w+ ', 'c12="', "does not hold 257 packed numbers"),
        (r'c12="', 'c12="1 ', "does not hold 257 packed numbers"),
        (r'c12="', 'c12="zzzz', "does not hold 257 packed numbers"),
        (r'c12="\w+', 'c12="1.5', "does not hold 257 packed numbers"),
        (r'c12="\w+', 'c12="' + np.base_repr(0x7FF << 52, 36), "must be finite"),
        (r"<Row [^>]*>", "", "257 types need 257 rows"),
    ],
)
def test_a_damaged_packed_table(packed, pattern, replacement, message):
    with pytest.raises(openmm.OpenMMException, match=message):
        XmlSerializer.deserialize(re.sub(pattern, replacement, packed[1], count=1))
