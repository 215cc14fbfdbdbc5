"""Times one kind of work on stored systems, engine beside engine.

Processes that use the same directory may be started together. They load and compile side by side, and each
has the device to itself while it is timed.
"""

import argparse
import fcntl
import os
from pathlib import Path

import systems
from clusterpair._bench import engines, output
from clusterpair._bench.timing import Comparison, Result, Trial
from work import STEP_FS, WORK


def compare(name: str, arguments: argparse.Namespace, lock: int) -> list[Result]:
    fcntl.flock(lock, fcntl.LOCK_SH)
    system, positions = systems.load(arguments.directory, name)
    kind = WORK[arguments.work]
    kind().edit(system, positions)
    properties = {"Precision": arguments.precision}
    trials = [
        Trial(engine, system, positions, STEP_FS, properties, kind().create_integrator())
        for engine in arguments.engines
    ]
    fcntl.flock(lock, fcntl.LOCK_EX)
    settings = [each for each in (arguments.work, arguments.precision) if each not in ("dynamics", "mixed")]
    comparison = Comparison(", ".join([name, *settings]))
    results = [comparison.add(trial, kind().sample(trial, arguments.seconds)) for trial in trials]
    trials.clear()  # destroying a Context disturbs the device too
    fcntl.flock(lock, fcntl.LOCK_UN)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("names", metavar="NAME[@VARIANT]", nargs="+")
    parser.add_argument("--work", choices=WORK, default="dynamics")
    parser.add_argument("--engines", nargs="+", choices=engines.PLATFORMS, default=["opencl", "clusterpair"])
    parser.add_argument("--precision", choices=["single", "mixed", "double"], default="mixed")
    parser.add_argument("--seconds", type=float, default=4, help="of dynamics for each engine")
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    arguments.directory.mkdir(parents=True, exist_ok=True)
    lock = os.open(arguments.directory, os.O_RDONLY)
    results: list[Result] = []
    for name in arguments.names:
        rows = compare(name, arguments, lock)
        lines = [f"# {rows[0].device}", f"{output.HEADER} bytes/atom"] if not results else []
        lines += [f"{output.format_row(row)} {row.engine_bytes_per_atom or 0:10.0f}" for row in rows]
        print("\n".join(lines), flush=True)
        results += rows
        if arguments.json:
            output.write_json(results, arguments.json)


if __name__ == "__main__":
    main()
