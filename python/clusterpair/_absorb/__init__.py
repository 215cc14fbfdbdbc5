"""Recognises the Lennard-Jones terms that force fields keep in a CustomNonbondedForce.

lepton parses an expression, power_sum evaluates it for all distances at once, forms compares the result with
the potentials that the engine has, custom_force checks the rest of the force, and merge moves the term.
"""

from .custom_force import read_custom
from .merge import merged
from .power_sum import NotAbsorbable

__all__ = ["NotAbsorbable", "merged", "read_custom"]
