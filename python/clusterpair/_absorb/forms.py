"""The engine's Lennard-Jones potentials as sums of powers of r, and which of them an expression is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._force import ClusterPairForce
from .arrays import Array
from .power_sum import ROUND_OFF, ZERO, NotAbsorbable, Piece, PowerSum, R, constant

POWERS = (12, 6, 4)
SIGNS = (1, -1, -1)  # V = c12/r^12 - c6/r^6 - c4/r^4

MODIFIER_NAMES = {
    ClusterPairForce.NoModifier: "no modifier",
    ClusterPairForce.PotentialShift: "potential shift",
    ClusterPairForce.PotentialSwitch: "potential switch",
    ClusterPairForce.ForceSwitch: "GROMACS force switch",
    ClusterPairForce.CharmmForceSwitch: "CHARMM force switch",
}
SWITCHES = (
    ClusterPairForce.PotentialSwitch,
    ClusterPairForce.ForceSwitch,
    ClusterPairForce.CharmmForceSwitch,
)


@dataclass(frozen=True)
class Form:
    """How a potential ends. The cutoff is infinite if there is none, and only switches have a start."""

    modifier: int
    cutoff: float
    switch_start: float = 0.0

    def same_as(self, other: "Form") -> bool:
        return (
            self.modifier == other.modifier
            and math.isclose(self.cutoff, other.cutoff, rel_tol=ROUND_OFF)
            and math.isclose(self.switch_start, other.switch_start, rel_tol=ROUND_OFF)
        )

    def __str__(self) -> str:
        if math.isinf(self.cutoff):
            return "no cutoff"
        where = f"from {self.switch_start:g} to" if self.modifier in SWITCHES else "at"
        return f"{MODIFIER_NAMES[self.modifier]} {where} {self.cutoff:g} nm"

    def replacement(self, p: int, r: float) -> PowerSum:
        """What stands for r^-p just beyond the distance r."""
        start, cutoff = self.switch_start, self.cutoff
        if r >= cutoff * (1 - ROUND_OFF):
            return ZERO
        plain = R**-p
        if self.modifier not in SWITCHES:
            return plain - constant(cutoff**-p) if self.modifier == ClusterPairForce.PotentialShift else plain
        switching = r >= start * (1 - ROUND_OFF)
        width = cutoff - start
        t = R - constant(start) if switching else ZERO
        if self.modifier == ClusterPairForce.PotentialSwitch:
            x = t * constant(1 / width)
            return plain * (constant(1) - x**3 * (constant(10) - constant(15) * x + constant(6) * x**2))
        if self.modifier == ClusterPairForce.ForceSwitch:
            a = ((p + 1) * start - (p + 4) * cutoff) / (cutoff ** (p + 2) * width**2)
            b = -((p + 1) * start - (p + 3) * cutoff) / (cutoff ** (p + 2) * width**3)
            shift = cutoff**-p - p * a * width**3 / 3 - p * b * width**4 / 4
            return plain - constant(p * a / 3) * t**3 - constant(p * b / 4) * t**4 - constant(shift)
        h = p / 2
        if switching:
            return constant(cutoff**h / (cutoff**h - start**h)) * (R**-h - constant(cutoff**-h)) ** 2
        return plain - constant((start * cutoff) ** -h)


def fit(pieces: list[Piece]) -> tuple[Form, list[Array]]:
    """The form that equals the pieces to round-off at every distance, and its c12, c6 and c4."""
    coefficients = [sign * pieces[0].energy[-p] for p, sign in zip(POWERS, SIGNS, strict=True)]
    for form in _candidates(pieces):
        if all(is_form(piece, form, coefficients) for piece in pieces):
            return form, coefficients
    strange = pieces[0].energy.terms.keys() - {0, *(-p for p in POWERS)}
    if strange:
        raise NotAbsorbable(f"its energy has a term in r^{min(strange):.15g}")
    raise NotAbsorbable("its energy is not a 12-6-4 potential with one of the known shifts or switches")


def _candidates(pieces: list[Piece]) -> Iterator[Form]:
    ends = [piece.end for piece in pieces]
    for cutoff in reversed(ends):
        yield Form(ClusterPairForce.NoModifier, cutoff)
        if math.isfinite(ends[-1]):
            yield Form(ClusterPairForce.PotentialShift, cutoff)
            yield from (
                Form(switch, cutoff, start) for start in ends if start < cutoff for switch in SWITCHES
            )
        else:
            return  # without a cutoff the engine has only the plain potential


def is_form(piece: Piece, form: Form, coefficients: list[Array]) -> bool:
    """Compares term by term, which covers the whole interval."""
    terms = [
        constant(sign * value) * form.replacement(p, piece.start)
        for p, sign, value in zip(POWERS, SIGNS, coefficients, strict=True)
    ]
    error = abs(piece.energy - sum(terms, ZERO))
    size = sum(map(abs, terms), ZERO)
    excess = PowerSum({p: np.where(e <= ROUND_OFF * size[p], 0.0, e) for p, e in error.terms.items()})
    if not excess.terms:
        return True
    if piece.start == 0 or math.isinf(piece.end):
        return False
    # A term that cancels in the form can leave round-off in the expression. Each power is monotonic, so its
    # values at the ends bound it.
    least = sum((np.minimum(c * piece.start**p, c * piece.end**p) for p, c in size.terms.items()), 0.0)
    return bool(np.all(excess(piece.start) + excess(piece.end) <= ROUND_OFF * least))
