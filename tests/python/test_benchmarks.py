"""The benchmarks' list of jobs, which only a GPU can run in full."""

import subprocess
from pathlib import Path

import pytest

JOBS = Path(__file__).parents[2] / "benchmarks/jobs.sh"


@pytest.mark.exhaustive
def test_speed_takes_the_arguments_of_every_job(tmp_path):
    jobs = JOBS.read_text().split("END")[1].splitlines()[1:]
    command = [JOBS, tmp_path, tmp_path, "--help"]  # which acts after the other arguments
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert output.count("usage:") == len(jobs) > 0
