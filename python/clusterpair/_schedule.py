"""When a member of an Ensemble must stop for its reporters, and their reports."""

import operator
from dataclasses import dataclass
from typing import Any, TypeAlias

import openmm
from openmm import app

Member: TypeAlias = app.Simulation | openmm.Context


class Schedule:
    """A member's way through one `step(steps)`. The caller takes the steps, up to `steps_to_stop`."""

    def __init__(self, member: Member, steps: int) -> None:
        self.steps_to_stop = steps
        self._simulation = member if isinstance(member, app.Simulation) else None
        if self._simulation is not None:
            self._end = self._simulation.currentStep + steps
            self._plan(self._simulation)

    def advance(self, steps: int) -> None:
        """Call this after the member has stepped."""
        self.steps_to_stop -= steps
        if self.steps_to_stop == 0 and self._simulation is not None:
            self._reports.generate()
            self._plan(self._simulation)

    def _plan(self, simulation: app.Simulation) -> None:
        self.steps_to_stop = max(0, self._end - simulation.currentStep)  # which a reporter may have set
        if self.steps_to_stop:
            self._reports = _NextReports(simulation, self.steps_to_stop)
            self.steps_to_stop = self._reports.steps


@dataclass
class _Answer:
    """Stands in for a reporter that has been asked already. Asking twice could give another answer."""

    reporter: Any
    description: tuple[Any, ...] | dict[str, Any]

    def describeNextReport(self, _simulation: Any) -> Any:
        return self.description

    @property
    def steps(self) -> Any:
        return self.description[0] if isinstance(self.description, tuple) else self.description["steps"]


class _NextReports:
    """Stands in for a Simulation and its integrator, so that OpenMM's own loop makes the reports."""

    def __init__(self, simulation: app.Simulation, most_steps: int) -> None:
        self._simulation = simulation
        answers = [_Answer(each, each.describeNextReport(simulation)) for each in simulation.reporters]
        self.steps = operator.index(min([most_steps, *(each.steps for each in answers if each.steps > 0)]))
        self.reporters = [each for each in answers if each.steps == self.steps]
        self.currentStep = 0

    def generate(self) -> None:
        if self.reporters:
            app.Simulation._simulate(self, endStep=self.steps)

    @property
    def integrator(self) -> "_NextReports":
        return self

    @property
    def _usesPBC(self) -> Any:
        return self._simulation._usesPBC

    def step(self, steps: int) -> None:
        self.currentStep += steps

    def _generate_reports(self, reports: list[tuple[_Answer, Any]], periodic: bool) -> None:
        self._simulation._generate_reports(
            [(answer.reporter, report) for answer, report in reports], periodic
        )
