"""The virial and the energy terms of any System that runs on the engine."""

import ctypes

import numpy as np
import openmm
from openmm import unit

from ._force import ENERGY_TERMS
from ._library import call, handle

ALL_TERMS = (*ENERGY_TERMS, "custom")


def virial(context: openmm.Context, force: openmm.Force | None = None) -> unit.Quantity:
    """The 3 x 3 virial W = -dU/d(strain) of a pair force on the engine, or by default of all of them."""
    rows = np.zeros((3, 3))
    call("OpenMM_ClusterPair_getVirial", *handles(context, force), rows.ctypes)
    return unit.Quantity(rows, unit.kilojoule_per_mole)


def energy_terms(context: openmm.Context, force: openmm.Force | None = None) -> dict[str, unit.Quantity]:
    """The energy of the same forces, term by term."""
    terms = (ctypes.c_double * len(ALL_TERMS))()
    call("OpenMM_ClusterPair_getEnergyTerms", *handles(context, force), terms)
    return {name: value * unit.kilojoule_per_mole for name, value in zip(ALL_TERMS, terms, strict=True)}


def handles(context: openmm.Context, force: openmm.Force | None) -> tuple[ctypes.c_void_p, ctypes.c_void_p]:
    return handle(context, openmm.Context), ctypes.c_void_p() if force is None else handle(
        force, openmm.Force
    )
