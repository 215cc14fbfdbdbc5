"""What evaluates the forces and the step of a Context."""

import json
from typing import Any

import openmm

from ._library import call_for_text, handle


def describe(context: openmm.Context, everything: bool = False) -> list[dict[str, Any]]:
    """Return a dict for each NonbondedForce of the Context.

    `engine` is "clusterpair" or "openmm", and `reason` says why. A force on the engine also has its device,
    kernel flavour, meshes and list statistics. With `everything`, the other pair forces, the forces of the
    CPU and of other plugins, the minimizer and the integrator have a dict too, with its class as `kind`.
    """
    function = "OpenMM_ClusterPair_describeEverything" if everything else "OpenMM_ClusterPair_describe"
    entries: list[dict[str, Any]] = json.loads(call_for_text(function, handle(context, openmm.Context)))
    return entries
