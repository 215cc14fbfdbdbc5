"""Cluster-pair nonbonded kernels for OpenMM's OpenCL platform."""

from ._accelerate import accelerate
from ._describe import describe
from ._force import ClusterPairForce
from ._library import VERSION as __version__
from ._reporter import EnergyTermsReporter
from ._restore import restore

__all__ = ["ClusterPairForce", "EnergyTermsReporter", "__version__", "accelerate", "describe", "restore"]
