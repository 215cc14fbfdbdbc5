"""Cluster-pair nonbonded kernels for OpenMM's OpenCL platform."""

from ._conversion import accelerate, restore
from ._describe import describe
from ._details import energy_terms, virial
from ._enable import disable, enable
from ._ensemble import Ensemble
from ._force import ClusterPairForce
from ._interactions import InteractionEnergyReporter, interaction_energies
from ._library import VERSION as __version__
from ._pressure import PressureReporter, pressure_tensor
from ._reporter import EnergyTermsReporter

__all__ = [
    "ClusterPairForce",
    "EnergyTermsReporter",
    "Ensemble",
    "InteractionEnergyReporter",
    "PressureReporter",
    "__version__",
    "accelerate",
    "describe",
    "disable",
    "enable",
    "energy_terms",
    "interaction_energies",
    "pressure_tensor",
    "restore",
    "virial",
]
