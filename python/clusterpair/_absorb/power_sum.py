"""Evaluates an expression with r left as a symbol.

Samples could miss a narrow bump. A sum of powers of r, one for each interval between the expression's steps,
says what the expression is at every distance.
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .lepton import Operation, Program

ROUND_OFF = 1e-12  # relative; thousands of double-precision roundings, and far below any force field's digits
MAX_TERMS = 64  # a switched 12-6-4 potential has 14
MAX_PIECES = 16  # a switched potential has 3


class NotAbsorbable(Exception):
    """Says why a force cannot be proved equal to one of the engine's."""


class PowerSum:
    """The sum of coefficient * r**power. A coefficient is a number, or has one value per pair of classes."""

    def __init__(self, terms: Mapping[float, Array | float]) -> None:
        self.terms = {power: np.asarray(value, float) for power, value in terms.items() if np.any(value)}
        if len(self.terms) > MAX_TERMS:
            raise NotAbsorbable(f"its energy has more than {MAX_TERMS} powers of r")

    def __getitem__(self, power: float) -> Array:
        return self.terms.get(power, np.zeros(()))

    def __add__(self, other: "PowerSum") -> "PowerSum":
        return PowerSum({power: self[power] + other[power] for power in self.terms | other.terms})

    def __neg__(self) -> "PowerSum":
        return PowerSum({power: -value for power, value in self.terms.items()})

    def __sub__(self, other: "PowerSum") -> "PowerSum":
        return self + -other

    def __mul__(self, other: "PowerSum") -> "PowerSum":
        shifted = (
            PowerSum({power + shift: value * factor for power, value in self.terms.items()})
            for shift, factor in other.terms.items()
        )
        return sum(shifted, ZERO)

    def __pow__(self, exponent: float) -> "PowerSum":
        if len(self.terms) <= 1:
            power = next(iter(self.terms), 0.0)
            return PowerSum({power * exponent: self[power] ** exponent})
        if exponent not in range(MAX_TERMS):
            raise NotAbsorbable(f"its energy has a sum that depends on r raised to the power {exponent:g}")
        return functools.reduce(PowerSum.__mul__, [self] * int(exponent), constant(1.0))

    def __call__(self, r: float) -> Array:
        return sum((value * np.float64(r) ** power for power, value in self.terms.items()), np.zeros(()))

    def __abs__(self) -> "PowerSum":
        """An upper bound on the magnitude, in which no terms cancel."""
        return PowerSum({power: np.fabs(value) for power, value in self.terms.items()})

    @property
    def depends_on_r(self) -> bool:
        return any(self.terms.keys() - {0.0})


def constant(value: Array | float) -> PowerSum:
    return PowerSum({0: value})


ZERO = constant(0.0)
R = PowerSum({1: 1.0})


@dataclass(frozen=True)
class Piece:
    """The energy for start < r < end."""

    start: float
    end: float
    energy: PowerSum


class _Split(Exception):
    """The expression changes form inside the interval."""

    def __init__(self, distance: float) -> None:
        self.distance = distance


def evaluate(program: Program, variables: Mapping[str, PowerSum], start: float, end: float) -> list[Piece]:
    """The expression between two distances, in order of distance."""
    pieces: list[Piece] = []
    intervals = [(start, end)]
    while intervals:
        if len(pieces) + len(intervals) > MAX_PIECES:
            raise NotAbsorbable(f"its energy changes form at more than {MAX_PIECES - 1} distances")
        start, end = intervals.pop()
        try:
            pieces.append(Piece(start, end, _run(program, variables, start, end)))
        except _Split as split:
            intervals += [(split.distance, end), (start, split.distance)]
    return pieces


def _run(program: Program, variables: Mapping[str, PowerSum], start: float, end: float) -> PowerSum:
    stack: list[PowerSum] = []
    for operation in program.operations:
        arguments = [stack.pop() for _ in range(operation.argument_count)]
        if operation.is_variable:
            if operation.name not in variables:
                raise NotAbsorbable(f"its energy uses the undefined name '{operation.name}'")
            result = variables[operation.name]
        elif any(argument.depends_on_r for argument in arguments):
            result = _apply(operation, arguments, start, end)
        else:
            result = constant(program.apply(operation, [argument[0] for argument in arguments]))
        # Checked at once, since a product with an absent term would hide it.
        if not all(np.isfinite(value).all() for value in result.terms.values()):
            raise NotAbsorbable("its energy is not finite for some pair of particles")
        stack.append(result)
    return stack.pop()


def _apply(operation: Operation, arguments: list[PowerSum], start: float, end: float) -> PowerSum:
    """An operation of which some argument depends on r."""

    def step(value: PowerSum) -> PowerSum:
        return _step(value, start, end)

    if operation.is_tabulated:
        raise NotAbsorbable(f"its energy looks up r in the table '{operation.name}'")
    match operation.name, arguments:
        case "+", [a, b]:
            return a + b
        case "-", [a, b]:
            return a - b
        case "-", [a]:
            return -a
        case "*", [a, b]:
            return a * b
        case "/", [a, b]:
            return a * b**-1
        case "^", [a, b] if not b.depends_on_r and np.ptp(b[0]) == 0:
            return a ** float(b[0].flat[0])
        case "^", _:
            raise NotAbsorbable("its energy has an exponent that depends on r or on the pair")
        case name, [a] if name in _POWER_FUNCTIONS:
            return a ** _POWER_FUNCTIONS[name]
        case "step", [a]:
            return step(a)
        case "abs", [a]:
            return _select(step(a), a, -a)
        case "max", [a, b]:
            return _select(step(a - b), a, b)
        case "min", [a, b]:
            return _select(step(a - b), b, a)
        case "select", [condition, a, b] if not condition.depends_on_r:
            return _select(condition, a, b)
    raise NotAbsorbable(f"its energy applies {operation.name}() to r")


_POWER_FUNCTIONS = {"sqrt": 0.5, "square": 2, "cube": 3, "recip": -1}


def _select(condition: PowerSum, a: PowerSum, b: PowerSum) -> PowerSum:
    return PowerSum({power: np.where(condition[0] != 0, a[power], b[power]) for power in a.terms | b.terms})


def _step(value: PowerSum, start: float, end: float) -> PowerSum:
    """1 where the value is at least 0. With two terms it changes sign once at most, at a known distance."""
    if len(value.terms) > 2:
        raise NotAbsorbable("its energy changes form at distances that cannot be solved for")
    if len(value.terms) == 2:
        low, high = sorted(value.terms)
        roots = np.atleast_1d((-value[low] / value[high]) ** (1 / (high - low)))
        roots = roots[(roots > start * (1 + ROUND_OFF)) & (roots < end * (1 - ROUND_OFF))]
        if roots.size and np.ptp(roots) > ROUND_OFF * roots[0]:
            raise NotAbsorbable("its energy changes form at a distance that depends on the pair")
        if roots.size:
            raise _Split(float(roots[0]))
    inside = (start + end) / 2 if math.isfinite(end) else 2 * start + 1
    return constant(np.where(value(inside) >= 0, 1.0, 0.0))
