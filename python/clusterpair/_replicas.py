"""Copies of one Context that step in the same launches, for the samplers."""

import ctypes
import weakref
from collections.abc import Iterable

import numpy as np
import openmm
from numpy.typing import NDArray

from ._library import c_int, call, call_for_text, handle, library
from ._states import Groups, State, energies


def why_no_replicas(context: openmm.Context, stepping: bool = True) -> str | None:
    """Why the Context can have no replicas. Those that only give energies need no `stepping`."""
    address = handle(context, openmm.Context)
    return call_for_text("clusterpair_why_no_replicas", address, int(stepping)) or None


class Replicas:
    """The Context serves one replica after another, and its forces must stay as they are meanwhile."""

    def __init__(self, context: openmm.Context, count: int) -> None:
        self._context, self._count = context, count
        self._handle = ctypes.c_void_p()
        self._waiting: set[int] = set()
        address = handle(context, openmm.Context)
        call("clusterpair_replicas_create", address, c_int(count), ctypes.byref(self._handle))
        weakref.finalize(self, library.clusterpair_replicas_destroy, self._handle)

    def load(self, k: int, stepping: bool = True) -> None:
        """The Context's present state, parameters and integrator settings become replica k's."""
        call("clusterpair_replicas_load", self._handle, c_int(k), int(stepping))
        self._waiting.add(k)

    def step(self, n: int) -> list[Exception | None]:
        """Step those that were loaded since the last call. Gives each replica's failure in it, or None."""
        call("clusterpair_replicas_step", self._handle, c_int(n))
        failures: list[Exception | None] = [None] * self._count
        for k in self._waiting:
            if message := call_for_text("clusterpair_replicas_failure", self._handle, c_int(k)):
                failures[k] = openmm.OpenMMException(message)
        self._waiting.clear()
        return failures

    def store(self, k: int) -> None:
        """The Context gets replica k's state, time, step count, parameters and integrator variables.

        Its integrator must be the current one again, and keeps its temperature and friction.
        """
        call("clusterpair_replicas_store", self._handle, c_int(k))

    def energies(self, states: Iterable[State], groups: Groups = -1) -> NDArray[np.float64]:
        """Each replica's energy in kJ/mol in each state, which is over the Context's present parameters.

        The row of a replica that is empty, sat out the last `step` or has blown up is NaN.
        """
        return energies("clusterpair_replicas_energies", self._handle, self._count, states, groups)
