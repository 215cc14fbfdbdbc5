"""What the reporters share, and the one for the energy terms and the virial."""

import abc
import ctypes
import operator
import os
from collections.abc import Sequence
from typing import Any, TextIO

import openmm
from openmm import unit

from ._csv_file import CsvFile
from ._details import handles
from ._force import CUSTOM_PAIR_FORCES, ENERGY_TERMS
from ._library import call

_VIRIAL_COLUMNS = tuple(f"virial_{row}{column}" for row in "xyz" for column in "xyz")
_COLUMNS = tuple(f"{name} (kJ/mol)" for name in ENERGY_TERMS + _VIRIAL_COLUMNS)


class CsvReporter(abc.ABC):
    """Writes the step, the time and a subclass's values."""

    def __init__(
        self,
        file: str | os.PathLike[str] | TextIO,
        reportInterval: int,
        columns: Sequence[str],
        append: bool,
        optional: Sequence[str] = (),
    ) -> None:
        self._interval = operator.index(reportInterval)
        if self._interval < 1:
            raise ValueError(f"reportInterval must be at least 1, but it is {reportInterval}")
        self._file = CsvFile(file, ("step", "time (ps)", *columns), append, optional)

    def describeNextReport(self, simulation: Any) -> dict[str, Any]:
        steps = self._interval - simulation.currentStep % self._interval
        return {"steps": steps, "periodic": None, "include": []}

    def report(self, simulation: Any, state: openmm.State) -> None:
        time = state.getTime().value_in_unit(unit.picosecond)
        self._file.write([simulation.currentStep, time, *self._values(simulation.context)])

    @abc.abstractmethod
    def _values(self, context: openmm.Context) -> list[float]: ...


class EnergyTermsReporter(CsvReporter):
    """A reporter for `Simulation.reporters` that writes the nonbonded energy terms and virial as CSV.

    `file` is an open text file or a path, which is compressed if it ends in `.gz`. The values are those of
    `force`, or by default the sum over all the pair forces on the engine. Custom forces and implicit solvent
    add a last column. With `append`, rows are added to an existing file under its header. Otherwise the first
    report replaces the file.
    """

    def __init__(
        self,
        file: str | os.PathLike[str] | TextIO,
        reportInterval: int,
        force: openmm.Force | None = None,
        append: bool = False,
    ) -> None:
        if force is not None and not isinstance(force, (openmm.NonbondedForce, *CUSTOM_PAIR_FORCES)):
            kind = type(force).__name__
            raise TypeError(
                f"this {kind} is not a NonbondedForce, a CustomNonbondedForce or implicit solvent"
            )
        self._force = force
        super().__init__(file, reportInterval, _COLUMNS, append, optional=["custom (kJ/mol)"])

    def _values(self, context: openmm.Context) -> list[float]:
        values, count = (ctypes.c_double * (len(_COLUMNS) + 1))(), ctypes.c_int()
        call("clusterpair_report_terms", *handles(context, self._force), values, ctypes.byref(count))
        return values[: count.value]
