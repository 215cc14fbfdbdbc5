"""An ensemble's time and memory for each member, by the count of members and the length of a call.

The first rows are one simulation on each engine, which is also what several get in turn. Only NVIDIA's driver
tells the memory on the card, and nothing else may use the card meanwhile.
"""

import argparse
import gc
import math
import multiprocessing
import os
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import systems
from clusterpair._bench import engines
from clusterpair._bench.timing import SAMPLES, EnsembleTrial, Trial
from clusterpair._replicas import Replicas
from minimize import add_engine_arguments
from work import STEP_FS, WORK


class ReplicasOfOne:
    """Replicas of one Context, as the samplers use them. Each call loads and stores them all."""

    def __init__(self, trial: Trial, count: int) -> None:
        self.replicas, self.count = Replicas(trial.context, count), count

    def step(self, steps: int) -> None:
        for replica in range(self.count):
            self.replicas.load(replica)
        for replica, error in enumerate(self.replicas.step(steps)):
            if error:
                raise error
            self.replicas.store(replica)


def megabytes() -> NDArray[np.float64]:
    """In use on all cards, and by this process on the host."""
    gc.collect()
    device = math.nan
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
        device = sum(map(float, subprocess.check_output(query, text=True).split()))
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return np.array([device, pages * os.sysconf("SC_PAGE_SIZE") / 2**20])


def measure(arguments: argparse.Namespace, engine: str, members: int) -> str:
    """One row of the table."""
    system, positions = systems.load(arguments.directory, arguments.name)
    WORK[arguments.work]().edit(system, positions)
    settings = system, positions, STEP_FS, {"Precision": arguments.precision}
    trial = Trial(engine, *settings)  # what a process needs only once is not a member's
    before = megabytes()
    if members == 1:
        trial, _first = Trial(engine, *settings), trial
        step = trial.integrator.step
    elif arguments.replicas:
        engine, step = "replicas", ReplicasOfOne(trial, members).step
    else:
        trial, _first = EnsembleTrial(members, *settings), trial
        engine, step = trial.engine, trial.ensemble.step
    step(arguments.warm_up)

    def microseconds(length: int) -> float:
        start, calls = time.perf_counter(), 0
        while not calls or time.perf_counter() - start < arguments.seconds / SAMPLES:
            step(length)
            calls += 1
        engines.energy_of(trial.context)
        return 1e6 * (time.perf_counter() - start) / (calls * length * members)

    times = [statistics.median(microseconds(length) for _ in range(SAMPLES)) for length in arguments.lengths]
    figures = "".join(f"{figure:11.1f}" for figure in [*times, *(megabytes() - before) / members])
    return f"{engine:12}{members:7}{figures}  {engines.device_of(trial.context)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where systems.py stores its systems")
    parser.add_argument("name", metavar="NAME[@VARIANT]")
    add_engine_arguments(parser, "for one simulation")
    parser.add_argument("--work", choices=["dynamics", "barostat", "bias"], default="barostat")
    parser.add_argument("--members", type=int, nargs="+", default=[2, 4, 12, 32])
    parser.add_argument("--replicas", action="store_true", help="of one Context, in place of one for each")
    parser.add_argument("--lengths", type=int, nargs="+", default=[1, 10, 100, 1000], help="steps in a call")
    parser.add_argument("--warm-up", type=int, default=100, help="steps")
    parser.add_argument("--seconds", type=float, default=0.6, help="for each figure, or else three calls")
    arguments = parser.parse_args()
    if min(arguments.members) < 2 or min(arguments.lengths) < 1:
        parser.error("an ensemble needs at least 2 members, and a call at least 1 step")
    columns = [*(f"step({length})" for length in arguments.lengths), "card MiB", "host MiB"]
    print("# Microseconds for a step, and memory, of one member")
    print(f"{'engine':12}{'members':>7}" + "".join(f"{column:>11}" for column in columns))
    rows = [(engine, 1) for engine in arguments.engines] + [("clusterpair", n) for n in arguments.members]
    for row in rows:
        # A fresh process for each, since memory that was freed would be reused unseen.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            print(process.submit(measure, arguments, *row).result(), flush=True)


if __name__ == "__main__":
    main()
