"""OpenMM's own parser and evaluator of expressions."""

import ctypes
import weakref
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import openmm as mm

from .._library import c_int, call, call_for_text, handle, library
from .arrays import Array


@dataclass(frozen=True)
class Operation:
    index: int
    name: str
    argument_count: int
    is_variable: bool
    is_tabulated: bool


class Program:
    """An expression in postfix order, which may call the force's tabulated functions."""

    def __init__(self, force: mm.CustomNonbondedForce, expression: str) -> None:
        self._force = force  # owns the tables
        self._handle = ctypes.c_void_p()
        count = ctypes.c_int()
        outputs = map(ctypes.byref, (self._handle, count))
        call("clusterpair_program_create", handle(force, mm.Force), expression.encode(), *outputs)
        weakref.finalize(self, library.clusterpair_program_destroy, self._handle)
        self.operations = [self._operation(index) for index in range(count.value)]
        self.variables = {operation.name for operation in self.operations if operation.is_variable}

    def _operation(self, index: int) -> Operation:
        argument_count, is_variable, is_tabulated = ctypes.c_int(), ctypes.c_bool(), ctypes.c_bool()
        outputs = ctypes.byref(argument_count), ctypes.byref(is_variable), ctypes.byref(is_tabulated)
        name = call_for_text("clusterpair_program_operation", self._handle, c_int(index), *outputs)
        return Operation(index, name, argument_count.value, is_variable.value, is_tabulated.value)

    def apply(self, operation: Operation, arguments: Sequence[Array]) -> Array:
        """Evaluates one operation element by element."""
        results = np.empty(np.broadcast_shapes(*(argument.shape for argument in arguments)))
        rows = np.empty((*results.shape, len(arguments)))
        for column, argument in enumerate(arguments):
            rows[..., column] = argument
        index, count = c_int(operation.index), c_int(results.size)
        call("clusterpair_program_apply", self._handle, index, count, rows.ctypes, results.ctypes)
        return results
