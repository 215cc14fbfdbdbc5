"""Writes the energy terms and the virial during a simulation."""

import csv
import operator
import os
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import openmm
from openmm import unit

from ._force import ENERGY_TERMS, ClusterPairForce

_VIRIAL_COLUMNS = tuple(f"virial_{row}{column}" for row in "xyz" for column in "xyz")
_HEADER = ("step", "time (ps)", *(f"{name} (kJ/mol)" for name in ENERGY_TERMS + _VIRIAL_COLUMNS))


class EnergyTermsReporter:
    """A reporter for `Simulation.reporters` that writes the nonbonded energy terms and virial as CSV.

    `file` is a path or an open text file. The values are those of `force`, or by default the sum over the
    System's ClusterPairForces. With `append`, rows are added to an existing file under its header.
    """

    def __init__(
        self,
        file: str | os.PathLike[str] | TextIO,
        reportInterval: int,
        force: openmm.Force | None = None,
        append: bool = False,
    ) -> None:
        self._interval = operator.index(reportInterval)
        if self._interval < 1:
            raise ValueError(f"reportInterval must be at least 1, but it is {reportInterval}")
        self._force = None if force is None else ClusterPairForce.cast(force)
        self._file = Path(file).absolute() if isinstance(file, str | os.PathLike) else file
        self._needs_header = not append
        if isinstance(self._file, Path):
            if append:
                self._needs_header = not _prepare_to_append(self._file)
            else:
                self._file.write_text("")

    def describeNextReport(self, simulation: Any) -> dict[str, Any]:
        steps = self._interval - simulation.currentStep % self._interval
        return {"steps": steps, "periodic": None, "include": []}

    def report(self, simulation: Any, state: openmm.State) -> None:
        values = np.sum([_measure(force, simulation.context) for force in self._forces(simulation)], axis=0)
        row = (simulation.currentStep, state.getTime().value_in_unit(unit.picosecond), *values.tolist())
        rows = [_HEADER, row] if self._needs_header else [row]
        if isinstance(self._file, Path):
            with self._file.open("a") as stream:
                csv.writer(stream, lineterminator="\n").writerows(rows)
        else:
            csv.writer(self._file, lineterminator="\n").writerows(rows)
            self._file.flush()
        self._needs_header = False

    def _forces(self, simulation: Any) -> list[ClusterPairForce]:
        if self._force is not None:
            return [self._force]
        forces = list(filter(ClusterPairForce.isinstance, simulation.system.getForces()))
        if not forces:
            raise ValueError(
                "the System has no ClusterPairForce; call clusterpair.accelerate(system) "
                "before creating the Simulation"
            )
        return list(map(ClusterPairForce.cast, forces))


def _prepare_to_append(path: Path) -> bool:
    """Returns whether the file has its header already."""
    with path.open("a+b") as stream:
        stream.seek(0)
        header = stream.readline().decode("utf-8-sig", errors="replace")
        if not header:
            return False
        if tuple(next(csv.reader(header.splitlines()))) != _HEADER:
            raise ValueError(f"cannot append to {path}: its first line is not this reporter's header")
        stream.seek(-1, os.SEEK_END)
        if stream.read() != b"\n":  # the last run was killed in the middle of a row
            stream.write(b"\n")
    return True


def _measure(force: ClusterPairForce, context: openmm.Context) -> list[float]:
    terms = [
        term.value_in_unit(unit.kilojoule_per_mole)
        for term in force.getEnergyTermsInContext(context).values()
    ]
    return [*terms, *force.getVirialInContext(context).value_in_unit(unit.kilojoule_per_mole).flat]
