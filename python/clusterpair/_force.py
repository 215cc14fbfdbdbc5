"""ClusterPairForce, with units."""

import ctypes
from typing import Any

import numpy as np
import openmm
from numpy.typing import ArrayLike, NDArray
from openmm import unit

from ._library import c_int, call, call_for_text, handle, library
from ._options import add_options, strip

ENERGY_TERMS = (
    "lennard_jones",
    "coulomb",
    "lennard_jones_14",
    "coulomb_14",
    "coulomb_reciprocal",
    "lennard_jones_reciprocal",
    "dispersion_correction",
)

# They follow a ClusterPairForce onto the engine, and their energy is the term `custom`.
CUSTOM_PAIR_FORCES = (openmm.CustomNonbondedForce, openmm.CustomGBForce, openmm.GBSAOBCForce)

_COEFFICIENT_UNITS = tuple(unit.kilojoule_per_mole * unit.nanometer**power for power in (12, 6, 4))


def _strip_matrix(matrix: Any, expected: unit.Unit) -> NDArray[np.float64]:
    """Units may be on the whole matrix, on its rows or on its elements."""
    values = strip(matrix, expected)
    if isinstance(values, list | tuple):
        values = [_strip_matrix(part, expected) for part in values]
    return np.asarray(values, dtype=np.float64, order="C")


class ClusterPairForce(openmm.NonbondedForce):
    """A NonbondedForce that the OpenCL platform evaluates with cluster-pair kernels.

    With every option at its default it has NonbondedForce's physics. A Context reads the options when it is
    created. Particle types and the table's values also follow `updateParametersInContext`.
    Plain numbers are in nm and kJ/mol.
    """

    def __init__(self, source: openmm.NonbondedForce | None = None) -> None:
        """Create an empty force, or a copy of `source`."""
        self.this = openmm.XmlSerializer.deserialize(call_for_text("clusterpair_empty_force_xml")).this
        if source is not None:
            call(
                "clusterpair_assign_force", handle(self, openmm.Force), handle(source, openmm.NonbondedForce)
            )

    @staticmethod
    def isinstance(force: object) -> bool:
        """Whether this is a ClusterPairForce, which `System.getForce` presents as a NonbondedForce."""
        return isinstance(force, openmm.Force) and bool(
            library.OpenMM_ClusterPairForce_isinstance(handle(force, openmm.Force))
        )

    @staticmethod
    def cast(force: openmm.Force) -> "ClusterPairForce":
        """The same object, with ClusterPairForce's methods."""
        if not ClusterPairForce.isinstance(force):
            raise TypeError(f"this {type(force).__name__} is not a ClusterPairForce")
        view: ClusterPairForce = ClusterPairForce.__new__(ClusterPairForce)
        view.this = force.this
        return view

    def __copy__(self) -> "ClusterPairForce":
        return ClusterPairForce(self)

    def _call(self, method: str, *arguments: Any) -> None:
        call(f"OpenMM_ClusterPairForce_{method}", handle(self, openmm.Force), *arguments)

    def _get_int(self, method: str, *arguments: Any) -> int:
        value = ctypes.c_int()
        self._call(method, *arguments, ctypes.byref(value))
        return value.value

    def usesExtensions(self) -> bool:
        """Whether any option differs from its default."""
        return bool(self._get_int("usesExtensions"))

    def addEnergyParameterDerivative(self, name: str) -> None:
        """Add the derivative by one of this force's global parameters to those that a State reports."""
        if not isinstance(name, str):
            raise TypeError(f"expected the name of a global parameter, not {type(name).__name__}")
        self._call("addEnergyParameterDerivative", name.encode())

    def getNumEnergyParameterDerivatives(self) -> int:
        return self._get_int("getNumEnergyParameterDerivatives")

    def getEnergyParameterDerivativeName(self, index: int) -> str:
        function = "OpenMM_ClusterPairForce_getEnergyParameterDerivativeName"
        return call_for_text(function, handle(self, openmm.Force), c_int(index))

    def getNumTypes(self) -> int:
        return self._get_int("getNumTypes")

    def getTypeTable(self) -> tuple[unit.Quantity, ...]:
        """Copies of the matrices c12, c6 and c4."""
        count = self.getNumTypes()
        matrices = np.zeros((3, count, count))
        self._call("getTypeTable", *(matrix.ctypes for matrix in matrices))
        return tuple(map(unit.Quantity, matrices, _COEFFICIENT_UNITS))

    def setTypeTable(self, c12: ArrayLike, c6: ArrayLike, c4: ArrayLike | None = None) -> None:
        """Set the symmetric n x n matrices of V = c12/r^12 - c6/r^6 - c4/r^4, for the TypeTable rule."""
        given = (c12, c6) if c4 is None else (c12, c6, c4)
        matrices = list(map(_strip_matrix, given, _COEFFICIENT_UNITS))
        shapes = [matrix.shape for matrix in matrices]
        if len(set(shapes)) != 1 or len(shapes[0]) != 2 or shapes[0][0] != shapes[0][1]:
            raise ValueError(
                f"the coefficients must be square matrices of one size, but have shapes {shapes}"
            )
        pointers = [matrix.ctypes for matrix in matrices] + [None] * (c4 is None)
        self._call("setTypeTable", c_int(shapes[0][0]), *pointers)

    def getTypePairParameters(self, type1: int, type2: int) -> list[unit.Quantity]:
        """c12, c6 and c4."""
        values = [ctypes.c_double() for _ in _COEFFICIENT_UNITS]
        self._call("getTypePairParameters", c_int(type1), c_int(type2), *map(ctypes.byref, values))
        return [value.value * units for value, units in zip(values, _COEFFICIENT_UNITS, strict=True)]

    def setTypePairParameters(
        self,
        type1: int,
        type2: int,
        c12: float | unit.Quantity,
        c6: float | unit.Quantity,
        c4: float | unit.Quantity = 0.0,
    ) -> None:
        """Set the entry for both orders of the two types."""
        values = map(ctypes.c_double, map(strip, (c12, c6, c4), _COEFFICIENT_UNITS))
        self._call("setTypePairParameters", c_int(type1), c_int(type2), *values)

    def getParticleType(self, index: int) -> int:
        return self._get_int("getParticleType", c_int(index))

    def setParticleType(self, index: int, type: int) -> None:
        """A particle's row of the table: 0 until it is set."""
        self._call("setParticleType", c_int(index), c_int(type))

    def getParticleTypes(self) -> NDArray[np.intc]:
        types = np.zeros(self.getNumParticles(), dtype=np.intc)
        self._call("getParticleTypes", c_int(len(types)), types.ctypes)
        return types

    def setParticleTypes(self, types: ArrayLike) -> None:
        """Set the types of all particles at once."""
        converted = np.ascontiguousarray(types, dtype=np.intc)
        if converted.ndim != 1 or not np.array_equal(converted, types):
            raise ValueError("the types must be a flat sequence of small integers")
        self._call("setParticleTypes", c_int(len(converted)), converted.ctypes)

    def getVirialInContext(self, context: openmm.Context) -> unit.Quantity:
        """The 3 x 3 virial W = -dU/d(strain) of this force. Needs the OpenCL platform."""
        virial = np.zeros((3, 3))
        self._call("getVirialInContext", handle(context, openmm.Context), virial.ctypes)
        return unit.Quantity(virial, unit.kilojoule_per_mole)

    def getEnergyTermsInContext(self, context: openmm.Context) -> dict[str, unit.Quantity]:
        """This force's energy, term by term. Needs the OpenCL platform."""
        terms = (ctypes.c_double * len(ENERGY_TERMS))()
        self._call("getEnergyTermsInContext", handle(context, openmm.Context), terms)
        return {
            name: value * unit.kilojoule_per_mole for name, value in zip(ENERGY_TERMS, terms, strict=True)
        }


add_options(ClusterPairForce)
