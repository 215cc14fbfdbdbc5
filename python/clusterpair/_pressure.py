"""The molecular pressure tensor, and its reporter."""

import os
from typing import TextIO

import numpy as np
import openmm
from openmm import unit

from ._library import call, handle
from ._reporter import CsvReporter

_COLUMNS = ("pressure (bar)", *(f"pressure_{row}{column} (bar)" for row in "xyz" for column in "xyz"))


def pressure_tensor(context: openmm.Context, center_of_mass: bool = False) -> unit.Quantity:
    """The 3 x 3 molecular pressure in bar, with its kinetic part, under the integrator's force groups.

    Element [a, b] is the flow of momentum along a through a face normal to b. A molecule's centre is its mean
    position, as in OpenMM's barostats, or else its centre of mass. The two agree on average, and the mean is
    the barostats' pressure, with each potential's step at its cutoff. If any but the engine's pair forces
    would add to the pressure, this raises an exception that names it.
    """
    rows = np.empty((3, 3))
    call(
        "OpenMM_ClusterPair_getPressureTensor",
        handle(context, openmm.Context),
        int(bool(center_of_mass)),
        rows.ctypes,
    )
    return unit.Quantity(rows, unit.bar)


class PressureReporter(CsvReporter):
    """A reporter for `Simulation.reporters` that writes the pressure and `pressure_tensor` as CSV.

    `file` and `append` are as for `EnergyTermsReporter`.
    """

    def __init__(
        self,
        file: str | os.PathLike[str] | TextIO,
        reportInterval: int,
        center_of_mass: bool = False,
        append: bool = False,
    ) -> None:
        self._center_of_mass = center_of_mass
        super().__init__(file, reportInterval, _COLUMNS, append)

    def _values(self, context: openmm.Context) -> list[float]:
        tensor = pressure_tensor(context, self._center_of_mass).value_in_unit(unit.bar)
        return [float(np.trace(tensor)) / 3, *tensor.ravel().tolist()]
