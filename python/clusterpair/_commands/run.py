"""Run an unchanged script or compiled program with its NonbondedForces on the engine."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from .._library import PACKAGE_DIR

# The statuses that a shell gives.
CANNOT_EXECUTE, NOT_FOUND, SIGNAL_BASE = 126, 127, 128
# A terminal sends these to the program as well. A batch system may send the others to this process alone.
TERMINAL_SIGNALS = (signal.SIGINT, signal.SIGQUIT)
FORWARDED_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] PROGRAM [ARGUMENT ...]"
    parser.add_argument(
        "program", metavar="PROGRAM", nargs=argparse.PARSER, help="a .py file or a program, and its arguments"
    )


def main(arguments: argparse.Namespace) -> int:
    words: list[str] = arguments.program[1:] if arguments.program[0] == "--" else arguments.program
    program = words[0]
    command = [sys.executable, *words] if program.endswith(".py") and Path(program).is_file() else words
    with tempfile.TemporaryDirectory(prefix="clusterpair-") as scratch:
        marker = Path(scratch, "engine-ran")
        # LD_PRELOAD cannot quote, and the package's own path may hold a space.
        package = Path(scratch, "package")
        package.symlink_to(PACKAGE_DIR)
        try:
            status = _wait_for(command, _environment(package, marker))
        except OSError as error:
            print(f"clusterpair: cannot run {program}: {error.strerror}", file=sys.stderr)
            return NOT_FOUND if isinstance(error, FileNotFoundError) else CANNOT_EXECUTE
        if marker.exists():
            return status
    print(
        f"clusterpair: the engine never ran in {program}. "
        "It needs a NonbondedForce to be evaluated in a Context on the OpenCL platform.",
        file=sys.stderr,
    )
    return status or 1


def _environment(package: Path, marker: Path) -> dict[str, str]:
    return {
        "OPENMM_DEFAULT_PLATFORM": "OpenCL",  # a program that names no platform would otherwise get CUDA
        **os.environ,
        "OPENMM_CLUSTERPAIR": "1",
        "CLUSTERPAIR_RUN_MARKER": str(marker),
        "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {package}/libOpenMMClusterPairPreload.so",
    }


def _wait_for(command: list[str], environment: dict[str, str]) -> int:
    # Inherited descriptors stay open, as under a shell: MPI launchers talk to their ranks through them.
    with subprocess.Popen(command, env=environment, close_fds=False) as process:
        for number in TERMINAL_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        for number in FORWARDED_SIGNALS:
            signal.signal(number, lambda received, _: process.send_signal(received))
        status = process.wait()
    return status if status >= 0 else SIGNAL_BASE - status
