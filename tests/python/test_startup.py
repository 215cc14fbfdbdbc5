"""What a new Context compiles, and when."""

import numpy
import openmm
import pytest

from platform_support import cache_in, machine, run
from samples import chains_and_ions
from support import engine_context

OPENMMS_PROGRAMS = 2  # its utilities, and those for integration
START = """
import clusterpair
from samples import add_bonds, chains_and_ions
from support import assert_agree, assert_same_bits, engine_context, evaluate, reference_for

take_build_count = ctypes.CDLL(os.environ["MOCK"]).take_build_count
system, force, positions = chains_and_ions()
add_bonds(system)
system.addConstraint(0, 1, sum((positions[0] - positions[1]) ** 2) ** 0.5)

def start(kind):
    integrator = kind(300, 1, 1e-5)
    context = engine_context(system, positions, "single", integrator)
    at_creation = take_build_count()
    context.setVelocitiesToTemperature(300, 1)
    integrator.step(3)
    result = evaluate(context)
    assert {entry["engine"] for entry in clusterpair.describe(context, everything=True)} == {"clusterpair"}
    assert_agree(result, reference_for(context))
    return context, result, at_creation, take_build_count()
"""


@pytest.fixture
def run_counting(mock, request):
    def run_script(script, **variables):
        head = f"import sys\nsys.path.append({str(request.path.parent)!r})"
        run(head + START + script, **machine(mock, None, CLUSTERPAIR_SELF_CHECK=0, **variables))

    return run_script


def test_a_further_context_compiles_only_what_openmm_cannot_do_without(run_counting):
    script = f"""
first, expected, _, later = start(openmm.NoseHooverIntegrator)
assert later > 0
second, result, *counts = start(openmm.NoseHooverIntegrator)
assert counts == [{OPENMMS_PROGRAMS}, 0], counts
assert_same_bits(result, expected)
del first
assert_agree(evaluate(second, 1), reference_for(second, 1))
"""
    run_counting(script, CLUSTERPAIR_HELPERS=0)


def test_a_helper_takes_over_while_a_program_is_slow_to_compile(run_counting):
    """The Context itself then compiles only that one, and the one that zeroes its velocities."""
    script = f"""
ctypes.CDLL(os.environ["MOCK"]).hold_build({OPENMMS_PROGRAMS} + 1)
_, _, at_creation, later = start(openmm.LangevinMiddleIntegrator)
assert at_creation == {OPENMMS_PROGRAMS} + 2 and later > 0, (at_creation, later)
"""
    run_counting(script, CLUSTERPAIR_HELPERS=1, CLUSTERPAIR_PROGRAM_CACHE=0)


def test_a_later_process_takes_the_stored_programs_and_gets_the_same_bits(run_counting, tmp_path):
    script = f"""
import numpy
_, result, *_ = start(openmm.NoseHooverIntegrator)
numpy.save({str(tmp_path / "result.npy")!r}, [result.energy, *result.forces.flat])
"""

    def outcome(wanted):
        run_counting(script, CLUSTERPAIR_PROGRAM_CACHE=wanted, **cache_in(tmp_path))
        files = {file.name: file.stat().st_ino for file in tmp_path.glob("clusterpair/programs/*")}
        return files, numpy.load(tmp_path / "result.npy").tolist()

    nothing, expected = outcome(0)
    stored, first = outcome(1)
    kept, second = outcome(1)
    assert not nothing and len(stored) > 3 and first == second == expected
    assert len(kept.items() - stored.items()) <= 1  # two programs may have the same place


@pytest.mark.parametrize("count", ["-1", "9", "10", "all"])
def test_a_bad_count_of_helpers_is_refused(monkeypatch, count):
    monkeypatch.setenv("CLUSTERPAIR_HELPERS", count)
    system, _, positions = chains_and_ions()
    with pytest.raises(openmm.OpenMMException, match="CLUSTERPAIR_HELPERS must be from 0 to 8"):
        engine_context(system, positions)
