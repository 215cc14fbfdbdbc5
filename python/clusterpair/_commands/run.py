"""Run an unchanged script or compiled program on the engine."""

import argparse
import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from .._library import PACKAGE_DIR

# The statuses that a shell gives.
MISUSE, CANNOT_EXECUTE, NOT_FOUND, SIGNAL_BASE = 2, 126, 127, 128
# A terminal sends these to the program as well. A batch system may send the others to this process alone.
TERMINAL_SIGNALS = (signal.SIGINT, signal.SIGQUIT)
FORWARDED_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
PR_SET_PDEATHSIG = 1
MARKER_VARIABLE = "CLUSTERPAIR_RUN_MARKER"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [-h] [--redirect] [--require-engine] (PROGRAM | -m MODULE) [ARGUMENT ...]"
    parser.add_argument(
        "--redirect", action="store_true", help="give a request for CUDA or HIP the same card through OpenCL"
    )
    parser.add_argument("--require-engine", action="store_true", help="fail if the engine never ran")
    # As for Python, all that follows a module's or a program's name is its own.
    parser.add_argument(
        "-m",
        dest="module",
        nargs=argparse.REMAINDER,
        help="run a module and its arguments, as `python -m` does",
    )
    parser.add_argument(
        "program",
        metavar="PROGRAM",
        nargs=argparse.REMAINDER,
        help="a .py file or a program, and its arguments",
    )


def main(arguments: argparse.Namespace) -> int:
    # argparse gives -m only the words before a "--".
    words: list[str] = [*(arguments.module or []), *arguments.program]
    if words[:1] == ["--"]:
        del words[0]
    if not words:
        print("clusterpair: run needs a program, or -m and a module", file=sys.stderr)
        return MISUSE
    program = words[0]
    if arguments.module is not None:
        command = [sys.executable, "-m", *words]
    else:
        command = [sys.executable, *words] if program.endswith(".py") and Path(program).is_file() else words
    with tempfile.TemporaryDirectory(prefix="clusterpair-") as scratch, _package_folder() as package:
        marker = Path(scratch, "engine-ran").absolute()
        try:
            status = _wait_for(command, _environment(package, marker, arguments.redirect))
        except OSError as error:
            print(f"clusterpair: cannot run {program}: {error.strerror}", file=sys.stderr)
            return NOT_FOUND if isinstance(error, FileNotFoundError) else CANNOT_EXECUTE
        if marker.exists():
            if outer_marker := os.environ.get(MARKER_VARIABLE):
                with contextlib.suppress(FileNotFoundError):  # the `run` around this one has ended
                    Path(outer_marker).touch()
            return status
    print(
        f"clusterpair: the engine never ran in {program}. "
        "It needs forces to be evaluated, or steps to be taken, in a Context on the OpenCL platform."
        + ("" if arguments.redirect else " If the program names CUDA or HIP, add --redirect."),
        file=sys.stderr,
    )
    return status or int(arguments.require_engine)


@contextlib.contextmanager
def _package_folder() -> Iterator[Path]:
    """Search paths cannot quote, so a folder with special characters goes by the name of a descriptor."""
    descriptor = os.open(PACKAGE_DIR, os.O_PATH)
    try:
        is_plain = set(str(PACKAGE_DIR)).isdisjoint(" :$")
        yield PACKAGE_DIR if is_plain else Path(f"/proc/{os.getpid()}/fd/{descriptor}")
    finally:
        os.close(descriptor)


def _environment(package: Path, marker: Path, redirect: bool) -> dict[str, str]:
    python_path = [str(package / "_samplers/startup"), os.environ.get("PYTHONPATH")]
    return {
        **os.environ,
        "OPENMM_CLUSTERPAIR": "1",
        **({"CLUSTERPAIR_REDIRECT": "1"} if redirect else {}),
        MARKER_VARIABLE: str(marker),
        "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {package / 'libOpenMMClusterPairPreload.so'}",
        "PYTHONPATH": os.pathsep.join(filter(None, python_path)),
    }


def _die_with_this_process() -> Callable[[], None]:
    """For the child, before it becomes the program. SIGKILL cannot be forwarded."""
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def request() -> None:
        prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(SIGNAL_BASE + signal.SIGKILL)

    return request


def _wait_for(command: list[str], environment: dict[str, str]) -> int:
    # Inherited descriptors stay open, as under a shell: MPI launchers talk to their ranks through them.
    with subprocess.Popen(
        command, env=environment, close_fds=False, preexec_fn=_die_with_this_process()
    ) as process:
        for number in TERMINAL_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        for number in FORWARDED_SIGNALS:
            signal.signal(number, lambda received, _: process.send_signal(received))
        status = process.wait()
    return status if status >= 0 else SIGNAL_BASE - status
