"""Times a new Context up to its first step and energy, with the compilers' caches empty and filled.

Each engine gets an empty folder for its caches, and two processes. The first fills the folder. The second
creates one Context, and then further ones while that lives.
"""

import argparse
import os
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import systems
from clusterpair._bench import engines
from clusterpair._bench.timing import Trial
from work import STEP_FS

# NVIDIA's driver, OpenMM's CUDA platform, PoCL, and all that follows the XDG rules.
CACHE_VARIABLES = ("CUDA_CACHE_PATH", "OPENMM_CACHE_DIR", "POCL_CACHE_DIR", "XDG_CACHE_HOME")
FURTHER_CONTEXTS = 3


def time_contexts(arguments: argparse.Namespace, name: str, engine: str, count: int) -> list[float]:
    system, positions = systems.load(arguments.directory, name)
    properties = {"Precision": arguments.precision}
    trials = [Trial(engine, system, positions, STEP_FS, properties) for _ in range(count)]
    return [trial.startup_seconds for trial in trials]


def measure(arguments: argparse.Namespace, name: str, engine: str) -> list[float]:
    def in_new_process(count: int) -> list[float]:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(time_contexts, arguments, name, engine, count).result()

    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(dict.fromkeys(CACHE_VARIABLES, folder))
        (cold,) = in_new_process(1)
        warm, *further = in_new_process(1 + FURTHER_CONTEXTS)
    return [cold, warm, statistics.median(further)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("names", metavar="NAME[@VARIANT]", nargs="+")
    parser.add_argument("--engines", nargs="+", choices=engines.PLATFORMS, default=["cuda", "clusterpair"])
    parser.add_argument("--precision", choices=["single", "mixed", "double"], default="mixed")
    arguments = parser.parse_args()
    print(f"{'system':16}{'engine':12}{'empty cache':>14}{'filled cache':>14}{'further':>14}")
    for name in arguments.names:
        for engine in arguments.engines:
            times = "".join(f"{1000 * seconds:11.0f} ms" for seconds in measure(arguments, name, engine))
            print(f"{name:16}{engine:12}{times}", flush=True)


if __name__ == "__main__":
    main()
