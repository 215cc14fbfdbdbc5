"""The self-check as a Context meets it, with PoCL calling itself a version that is not tested."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from platform_support import cache_in
from support import HAS_GPU

pytestmark = pytest.mark.skipif(HAS_GPU, reason="needs PoCL to be the device")
SCRIPT = """
import samples, support
system, _, positions = samples.chains_and_ions()
support.engine_context(system, positions)
"""


def create_context(cache: Path, **variables: str) -> str:
    """Returns the error, if any."""
    environment = {**os.environ, **cache_in(cache), **variables}
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=Path(__file__).parent,
        env=environment,
        capture_output=True,
        text=True,
    )
    return result.stderr if result.returncode != 0 else ""


def test_a_tested_driver_is_not_checked(tmp_path: Path) -> None:
    assert create_context(tmp_path) == ""
    assert not (tmp_path / "clusterpair").exists()


def test_a_verdict_is_kept_and_obeyed_and_has_ways_round(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("POCL_DRIVER_VERSION_OVERRIDE", "7.9")
    assert create_context(tmp_path) == ""
    (record,) = (tmp_path / "clusterpair").iterdir()
    subject, verdict = record.read_text().splitlines()
    assert "7.9" in subject and verdict == "right"

    record.write_text(f"{subject}\nwrong: 5 forces were wrong\n")
    refusal = create_context(tmp_path)
    assert "7.9 failed the engine's self-check in an earlier run: 5 forces were wrong" in refusal
    assert "CLUSTERPAIR_LANES=barrier" in refusal and "CLUSTERPAIR_SELF_CHECK=1" in refusal
    assert create_context(tmp_path, CLUSTERPAIR_SELF_CHECK="0") == ""
    assert "wrong" in record.read_text()
    assert create_context(tmp_path, CLUSTERPAIR_SELF_CHECK="1") == ""
    assert record.read_text().endswith("\nright\n")
