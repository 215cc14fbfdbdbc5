"""Hands thermodynamic states to the library, and takes back their energies."""

import ctypes
import operator
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray
from openmm import unit

from ._library import c_int, call

State = Mapping[str, Any]
Groups = int | Set[int]


def energies(
    function: str, handle: ctypes.c_void_p, rows: int, states: Iterable[State], groups: Groups
) -> NDArray[np.float64]:
    """Call a C function like OpenMM_ClusterPairEnsemble_getEnergies. The result is in kJ/mol."""
    if isinstance(states, Mapping) or not isinstance(states, Iterable):
        raise TypeError(f"expected a list of dicts of global parameters, not a {type(states).__name__}")
    sizes, names, values = [], [], []
    for number, state in enumerate(states):
        if not isinstance(state, Mapping):
            raise TypeError(f"state {number} is a {type(state).__name__}, not a dict of global parameters")
        sizes.append(len(state))
        for name, value in state.items():
            names.append(_encoded(name, number))
            values.append(_number(value, name, number))
    result = np.empty((rows, len(sizes)))
    arrays = _array(ctypes.c_int, sizes), _array(ctypes.c_char_p, names), _array(ctypes.c_double, values)
    call(function, handle, c_int(len(sizes)), *arrays, _mask(groups), result.ctypes)
    return result


def _array(kind: Any, items: list[Any]) -> Any:
    return (kind * len(items))(*items)


def _encoded(name: str, state: int) -> bytes:
    if not isinstance(name, str) or "\0" in name:
        raise TypeError(f"state {state} has the key {name!r}, which is not the name of a parameter")
    return name.encode()


def _number(value: Any, name: str, state: int) -> float:
    """In OpenMM's units, as `setParameter` takes it."""
    if unit.is_quantity(value):
        is_pressure = value.unit.is_compatible(unit.bar)
        value = (
            value.value_in_unit(unit.bar) if is_pressure else value.value_in_unit_system(unit.md_unit_system)
        )
    if not hasattr(value, "__float__") or np.ndim(value) > 0:
        raise TypeError(f"state {state} sets '{name}' to {value!r}, which is not a number")
    return float(value)


def _mask(groups: Groups) -> ctypes.c_int:
    if isinstance(groups, Set):
        if not all(group in range(32) for group in groups):
            raise ValueError(f"force groups are from 0 to 31, but these are {set(groups)}")
        return ctypes.c_int(sum(1 << int(group) for group in groups))
    try:
        mask = operator.index(groups)
    except TypeError:
        raise TypeError(f"the force groups must be a set or a mask of bits, not {groups!r}") from None
    return c_int(mask - 2**32 if 2**31 <= mask < 2**32 else mask)
