"""Minimizes bad starting structures, and counts the failures and the inverted stereocentres.

A minimization has failed if it raises, or if Reference finds a constraint off or a force above the tolerance.
"""

import argparse
import lzma
import pickle
from pathlib import Path

import numpy as np
import openmm

from bad_starts import KINDS, Start
from minimize import TOLERANCE, Minimizer, add_engine_arguments, judge_by_reference
from thermodynamics import mean_and_error

CONSTRAINT_ERROR = 2e-5  # the default tolerance, and single precision's rounding


def load(directory: Path, kind: str, count: int) -> list[Start]:
    path = directory / f"{kind}-{count}.starts.xz"
    if not path.exists():
        starts = KINDS[kind]([np.random.default_rng(seed) for seed in range(count)])
        directory.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lzma.compress(pickle.dumps(starts), preset=3))
    stored: list[Start] = pickle.loads(lzma.decompress(path.read_bytes()))
    return stored


def run(starts: list[Start], engine: str, precision: str) -> np.ndarray:
    """For each start: the inverted centres and the energy, or NaN if it failed."""
    minimizer, rows = None, []
    for start in starts:
        if minimizer is None or minimizer.system is not start.system:
            minimizer = Minimizer(engine, start.system, start.positions, precision)
        try:
            _, positions = minimizer.run(start.positions)
        except openmm.OpenMMException:
            rows.append(2 * [np.nan])
            continue
        energy, force, constraint_error = judge_by_reference(start.system, positions)
        has_succeeded = force <= TOLERANCE and constraint_error <= CONSTRAINT_ERROR
        rows.append([start.count_inverted(positions), energy] if has_succeeded else 2 * [np.nan])
    return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the starts are stored")
    parser.add_argument("kinds", nargs="+", choices=KINDS)
    parser.add_argument("--starts", type=int, default=75, help="of each kind")
    add_engine_arguments(parser, "none only builds and stores the starts")
    arguments = parser.parse_args()
    for kind in arguments.kinds:
        starts = load(arguments.directory, kind, arguments.starts)
        results = [run(starts, engine, arguments.precision) for engine in arguments.engines]
        for engine, rows in zip(arguments.engines, results, strict=True):
            failed, failed_first = np.isnan(rows[:, 0]), np.isnan(results[0][:, 0])
            inverted, excess = (rows - results[0] * [0, 1])[~failed & ~failed_first].T
            print(
                f"{kind:10}{engine:12} fails on {failed.sum()} of {len(starts)}, "
                f"{np.sum(failed & ~failed_first)} of them not the first engine's. On the rest: "
                f"{inverted.sum():.0f} centres inverted, "
                "{:+.0f} +- {:.0f} kJ/mol".format(*mean_and_error(excess)),
                flush=True,
            )


if __name__ == "__main__":
    main()
