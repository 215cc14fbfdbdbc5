"""Compare the speed of OpenMM's OpenCL and CUDA kernels with the engine's, on one device."""

import argparse
import importlib.util
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import openmm

from .._bench import BenchmarkError, engines, output
from .._bench.systems import BUILT_IN, Positions, read_system
from .._bench.timing import Comparison, EnsembleTrial, Result, Trial

DEFAULT_SYSTEM = "membrane"
# The built-in systems have heavy hydrogens. A user's may not.
BUILT_IN_STEP_FS, OWN_STEP_FS = 4.0, 2.0
PLOT_FORMATS = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "systems",
        metavar="SYSTEM",
        nargs="*",
        help=f"one of {', '.join(BUILT_IN)}; the last two need OpenMM from conda (default: {DEFAULT_SYSTEM})",
    )
    parser.add_argument(
        "--files",
        metavar=("SYSTEM_XML", "COORDINATES"),
        nargs=2,
        type=Path,
        action="append",
        default=[],
        help="your own serialized System, and a PDB, mmCIF or State file; each may be .gz or .xz",
    )
    parser.add_argument(
        "--engines", nargs="+", choices=engines.PLATFORMS, help="default: all that run on the device"
    )
    parser.add_argument(
        "--members", metavar="N", type=member_count, help="also time an Ensemble of N copies of each system"
    )
    parser.add_argument("--platform-index", type=int, help="OpenCLPlatformIndex (default: OpenMM chooses)")
    parser.add_argument("--device-index", type=int, help="DeviceIndex (default: OpenMM chooses)")
    parser.add_argument(
        "--precision", choices=["single", "mixed", "double"], default="mixed", help="default: mixed"
    )
    parser.add_argument(
        "--step-fs",
        type=positive_number,
        help=f"time step (default: {BUILT_IN_STEP_FS:g}, and {OWN_STEP_FS:g} for your own files)",
    )
    parser.add_argument("--seconds", type=positive_number, default=8, help="to time each engine (default: 8)")
    parser.add_argument("--json", metavar="FILE", type=Path, help="write the results here")
    parser.add_argument("--plot", metavar="FILE", type=Path, help="draw them in a .png, .svg or .pdf")


def positive_number(text: str) -> float:
    if not 0 < (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return value


def member_count(text: str) -> int:
    if (count := int(text)) < 2:
        raise argparse.ArgumentTypeError("an ensemble needs at least 2 members")
    return count


def main(arguments: argparse.Namespace) -> int:
    results: list[Result] = []
    try:
        _check_arguments(arguments)
        for result in _measure(arguments):
            if not results:
                print(f"{result.device}, {result.precision} precision\n{output.HEADER}")
            print(output.format_row(result), flush=True)
            results.append(result)
            if arguments.json:  # every time, so that a later failure loses nothing
                output.write_json(results, arguments.json)
        if arguments.plot:
            output.write_plot(results, arguments.plot)
    except (BenchmarkError, openmm.OpenMMException, OSError) as error:
        print(f"clusterpair: {error}", file=sys.stderr)
        return 1
    return 0


def _check_arguments(arguments: argparse.Namespace) -> None:
    for name in arguments.systems:
        if name not in BUILT_IN:
            raise BenchmarkError(
                f"There is no system called {name}. Choose from {', '.join(BUILT_IN)}, or use --files."
            )
    taken = {path.resolve() for pair in arguments.files for path in pair}
    for path in filter(None, [arguments.json, arguments.plot]):
        if path.resolve() in taken:
            raise BenchmarkError(f"{path} is named twice, and would be overwritten.")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise BenchmarkError(f"Cannot write to {path}.")
        taken.add(path.resolve())
    if arguments.plot and arguments.plot.suffix.lower() not in PLOT_FORMATS:
        raise BenchmarkError(f"The plot's name must end in one of {', '.join(PLOT_FORMATS)}.")
    if arguments.plot and not importlib.util.find_spec("matplotlib"):
        raise BenchmarkError("--plot needs matplotlib. Install it with pip or conda.")


def _load_systems(arguments: argparse.Namespace) -> list[tuple[str, float, openmm.System, Positions]]:
    names = arguments.systems or ([] if arguments.files else [DEFAULT_SYSTEM])
    own = [(str(system), OWN_STEP_FS, *read_system(system, start)) for system, start in arguments.files]
    return [(name, BUILT_IN_STEP_FS, *BUILT_IN[name].build()) for name in dict.fromkeys(names)] + own


def _measure(arguments: argparse.Namespace) -> Iterator[Result]:
    systems = _load_systems(arguments)
    chosen = {
        "OpenCLPlatformIndex": arguments.platform_index,
        "DeviceIndex": arguments.device_index,
        "Precision": arguments.precision,
    }
    properties = {name: str(value) for name, value in chosen.items() if value is not None}
    names, note = (arguments.engines, "") if arguments.engines else engines.default_engines(properties)
    if note:
        print(note, file=sys.stderr)
    for name, step_fs, system, positions in systems:
        comparison = Comparison(name)
        step = arguments.step_fs or step_fs
        for engine in engines.in_order(names):
            variant = engines.system_for(engine, system)
            trial = Trial(engine, variant, positions, step, properties)
            yield comparison.add(trial, trial.sample(arguments.seconds))
            del trial  # frees the device for the next engine
        if arguments.members:
            trial = EnsembleTrial(arguments.members, system, positions, step, properties)
            yield comparison.add(trial, trial.sample(arguments.seconds))
            del trial
