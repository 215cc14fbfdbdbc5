"""Energies between groups of atoms, and their reporter."""

import array
import ctypes
import itertools
import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TextIO

import numpy as np
import openmm
from openmm import unit

from ._library import call, handle
from ._reporter import CsvReporter

TERMS = ("coulomb", "lennard_jones", "custom")
_ENERGY = unit.kilojoule_per_mole
_NOTHING = array.array("i", [0])  # an empty array has no address

Groups = Iterable[Iterable[int]]


class _FlatGroups(NamedTuple):
    sizes: "array.array[int]"
    atoms: "array.array[int]"


def interaction_energies(
    context: openmm.Context, first: Groups, second: Groups, reciprocal: bool = True
) -> dict[str, unit.Quantity]:
    """U(A and B) - U(A) - U(B), for each group of atoms A in `first` and B in `second`.

    Returns `coulomb`, `lennard_jones` and `custom`, each `len(first)` by `len(second)`. They cover the
    System's NonbondedForces and CustomNonbondedForces, without long-range dispersion corrections. Two groups
    share no atom, except that one may be in both lists: with itself it gives U(A). Without `reciprocal`, only
    direct space counts. With it, each group of the shorter list takes a pass over the mesh. Implicit
    solvent cannot be split between groups, and is refused.
    """
    rows = _flatten(first, "first")
    energies = _evaluate(context, rows, rows if second is first else _flatten(second, "second"), reciprocal)
    return {name: unit.Quantity(matrix, _ENERGY) for name, matrix in zip(TERMS, energies, strict=True)}


class InteractionEnergyReporter(CsvReporter):
    """A reporter for `Simulation.reporters` that writes `interaction_energies` as CSV, a row for each report.

    `file` and `append` are as for `EnergyTermsReporter`. `first` and `second` are lists of groups, or dicts
    from names to groups. Each pair has a column for each term, such as `coulomb ligand:ALA12 (kJ/mol)`.
    Names that would give two columns one name are refused.
    """

    def __init__(
        self,
        file: str | os.PathLike[str] | TextIO,
        reportInterval: int,
        first: Groups | dict[str, Iterable[int]],
        second: Groups | dict[str, Iterable[int]],
        reciprocal: bool = True,
        append: bool = False,
    ) -> None:
        self._first, first_names = _flatten_named(first, "first")
        self._second, second_names = (
            (self._first, first_names) if second is first else _flatten_named(second, "second")
        )
        self._reciprocal = reciprocal
        columns = itertools.product(TERMS, first_names, second_names)
        super().__init__(file, reportInterval, [f"{term} {a}:{b} (kJ/mol)" for term, a, b in columns], append)

    def _values(self, context: openmm.Context) -> list[float]:
        return list(_evaluate(context, self._first, self._second, self._reciprocal).ravel().tolist())


def _flatten_named(
    groups: Groups | dict[str, Iterable[int]], name: str
) -> tuple[_FlatGroups, Sequence[object]]:
    flat = _flatten(groups.values() if isinstance(groups, dict) else groups, name)
    return flat, list(groups) if isinstance(groups, dict) else range(len(flat.sizes))


def _flatten(groups: Groups, name: str) -> _FlatGroups:
    """The device waits for this, and `fromlist` of unsigned numbers goes fastest."""
    atoms = array.array("I")
    try:
        lists = [group if type(group) is list else _as_list(group) for group in groups]
        for group in lists:
            atoms.fromlist(group)
        return _FlatGroups(array.array("I", map(len, lists)), atoms)
    except TypeError as error:
        raise TypeError(f"{name} must be a list of lists of atom indices: {error}") from None
    except OverflowError:
        raise ValueError(f"{name} has an atom index that is negative or far too large") from None


def _as_list(group: Any) -> list[int]:
    if not isinstance(group, np.ndarray):
        return list(group)
    if group.ndim != 1 or (group.dtype == bool and group.size > 0):
        raise TypeError(f"one group is a {group.ndim}-dimensional array of {group.dtype}")
    return group.tolist()  # type: ignore[no-any-return]


def _evaluate(context: openmm.Context, first: _FlatGroups, second: _FlatGroups, reciprocal: bool) -> Any:
    energies = np.empty((len(TERMS), len(first.sizes), len(second.sizes)))
    call(
        "OpenMM_ClusterPair_getInteractionEnergies",
        handle(context, openmm.Context),
        *(len(first.sizes), *map(_address, first)),
        *(len(second.sizes), *map(_address, second)),
        int(bool(reciprocal)),
        energies.ctypes,
    )
    return energies


def _address(numbers: "array.array[int]") -> ctypes.c_void_p:
    return ctypes.c_void_p(numbers.buffer_info()[0] or _NOTHING.buffer_info()[0])
