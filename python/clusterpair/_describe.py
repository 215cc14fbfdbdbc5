"""What evaluates each NonbondedForce of a Context."""

import json
from typing import Any

import openmm

from ._library import call_for_text, handle


def describe(context: openmm.Context) -> list[dict[str, Any]]:
    """Return a dict for each NonbondedForce of the Context.

    `engine` is "clusterpair" or "openmm", and `reason` says why. A force on the engine also has its device,
    kernel flavour, meshes and list statistics.
    """
    entries: list[dict[str, Any]] = json.loads(
        call_for_text("OpenMM_ClusterPair_describe", handle(context, openmm.Context))
    )
    return entries
