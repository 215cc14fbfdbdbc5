"""Times Langevin dynamics on one engine."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import openmm

from .. import Ensemble, describe
from . import BenchmarkError, engines
from .systems import Positions

SAMPLES = 3
FRICTION = 1  # 1/ps
# OpenMM reorders its atoms once in the first many steps. The engine lets it do so only in the last such
# stretch before the step count is a multiple of the second.
STOCK_REORDER_STEPS, ENGINE_REORDER_STEPS = 250, 5000


@dataclass(frozen=True)
class Result:
    """One row of the table. The comparisons are with the first engine that ran this system."""

    system: str
    atoms: int
    engine: str
    device: str
    precision: str
    step_fs: float
    microseconds_per_step: float  # the median of the samples
    spread: float  # their range over their median
    ns_per_day: float
    speed_up: float
    startup_seconds: float
    force_difference: float
    engine_bytes_per_atom: float | None
    members: int = 1  # the time is for a step of one of them, and ns/day is their sum


class Trial:
    """A Context that has compiled its kernels and is ready to be timed."""

    members = 1

    def __init__(
        self,
        engine: str,
        system: openmm.System,
        positions: Positions,
        step_fs: float,
        properties: dict[str, str],
        integrator: openmm.Integrator | None = None,
    ) -> None:
        self.engine = engine
        self.step_fs = step_fs
        self.integrator = integrator or openmm.LangevinMiddleIntegrator(
            engines.TEMPERATURE, FRICTION, step_fs / 1000
        )
        start = time.perf_counter()
        self.context = engines.create_context(engine, system, positions, self.integrator, properties)
        self.forces = engines.forces_of(self.context)
        self.context.setVelocitiesToTemperature(engines.TEMPERATURE, 1)
        self.integrator.step(1)
        engines.energy_of(self.context)
        self.startup_seconds = time.perf_counter() - start

    def sample(
        self, seconds: float, advance: Callable[[int], None] | None = None, period: int = 1
    ) -> list[float]:
        """Seconds per step in each sample, after a warm-up. All of it takes about the given time.

        Each sample is a multiple of `period` steps. Dynamics includes its share of the reordering of atoms,
        unless one of OpenMM's periods would take longer than all the time there is.
        """
        context = self.context

        def time_steps(count: int, first_step: int) -> float:
            context.setStepCount(first_step)
            start = time.perf_counter()
            (advance or self.integrator.step)(count)
            engines.energy_of(context)
            return time.perf_counter() - start

        share = seconds / (SAMPLES + 1)
        steps = period
        while (elapsed := time_steps(steps, 0)) < share / 3:
            steps *= 2
        step_seconds = elapsed / steps
        is_dynamics = context.getStepCount() == steps
        reorders = is_dynamics and STOCK_REORDER_STEPS * step_seconds <= max(seconds, period * step_seconds)
        is_rare = reorders and self.engine == "clusterpair"
        spans_rare = is_rare and ENGINE_REORDER_STEPS * step_seconds <= 2 * share
        if reorders:
            period = math.lcm(period, ENGINE_REORDER_STEPS if spans_rare else STOCK_REORDER_STEPS)
        steps = period * max(1, round(share / step_seconds / period))
        samples = [time_steps(steps, 0) for _ in range(SAMPLES)]
        reordering = 0.0
        if is_rare and not spans_rare:  # no sample held one, so time another that does
            last_stretch = ENGINE_REORDER_STEPS - STOCK_REORDER_STEPS
            context.setStepCount(last_stretch - 1)
            self.integrator.step(1)  # OpenMM's count of steps since a reordering starts here
            reordering = max(0, time_steps(steps, last_stretch) - statistics.median(samples))
        return [sample / steps + reordering / ENGINE_REORDER_STEPS for sample in samples]


class EnsembleTrial(Trial):
    """Several Contexts on the engine that share their launches. A step is that of one member."""

    def __init__(
        self,
        members: int,
        system: openmm.System,
        positions: Positions,
        step_fs: float,
        properties: dict[str, str],
    ) -> None:
        start = time.perf_counter()
        super().__init__("clusterpair", system, positions, step_fs, properties)
        self.contexts = [self.context]
        for seed in range(2, members + 1):
            self.contexts.append(Trial(self.engine, system, positions, step_fs, properties).context)
            self.contexts[-1].setVelocitiesToTemperature(engines.TEMPERATURE, seed)
        self.engine, self.members = "ensemble", members
        self.ensemble = Ensemble(self.contexts)
        for entry in self.ensemble.describe():
            if entry["batch"] is None:
                raise BenchmarkError(f"The members would run in turn: {entry['reason']}.")
        self.ensemble.step(1)
        self.startup_seconds = time.perf_counter() - start

    def sample(
        self, seconds: float, advance: Callable[[int], None] | None = None, period: int = 1
    ) -> list[float]:
        samples = super().sample(seconds, advance or self.ensemble.step, period)
        for context in self.contexts:
            engines.energy_of(context)
        return [sample / self.members for sample in samples]


class Comparison:
    """Turns the trials of one system into results, relative to the first."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.first: tuple[Result, Positions] | None = None

    def add(self, trial: Trial, samples: list[float]) -> Result:
        context = trial.context
        microseconds = 1e6 * statistics.median(samples)
        first, first_forces = self.first or (None, trial.forces)
        device_bytes = max(entry.get("device_bytes", 0) for entry in describe(context, everything=True))
        result = Result(
            system=self.name,
            atoms=len(trial.forces),
            engine=trial.engine,
            device=engines.device_of(context),
            precision=context.getPlatform().getPropertyValue(context, "Precision"),
            step_fs=trial.step_fs,
            microseconds_per_step=microseconds,
            spread=1e6 * (max(samples) - min(samples)) / microseconds,
            ns_per_day=86400 * trial.step_fs / microseconds,
            speed_up=first.microseconds_per_step / microseconds if first else 1,
            startup_seconds=trial.startup_seconds,
            force_difference=engines.relative_difference(trial.forces, first_forces),
            engine_bytes_per_atom=device_bytes / len(trial.forces) if device_bytes else None,
            members=trial.members,
        )
        if first and result.device != first.device:
            raise BenchmarkError(
                f"{result.engine} ran on {result.device}, but {first.engine} ran on {first.device}."
            )
        self.first = self.first or (result, trial.forces)
        return result
