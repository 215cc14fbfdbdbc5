"""Changes a System's forces without leaving the user's references to them dangling."""

import gc
import weakref

import openmm

from ._force import ClusterPairForce
from ._library import c_int, call, handle

_retired_forces: weakref.WeakKeyDictionary[openmm.System, list[object]] = weakref.WeakKeyDictionary()


def replace_force(system: openmm.System, index: int, replacement: openmm.Force) -> None:
    """Put a force in another's place. Python references to a replaced NonbondedForce follow it."""
    if not replacement.thisown:
        raise ValueError("the replacement already belongs to a System")
    old = system.getForce(index)
    call(
        "clusterpair_exchange_force",
        handle(system, openmm.System),
        c_int(index),
        handle(replacement, openmm.Force),
    )
    replacement.thisown = False
    # A Context that was made earlier still reads the old force, and such a Context keeps the System alive.
    old.thisown = True
    _retired_forces.setdefault(system, []).append(old.this)
    if isinstance(old, openmm.NonbondedForce) and isinstance(replacement, openmm.NonbondedForce):
        _redirect_references(int(old.this), replacement)


def remove_force(system: openmm.System, index: int) -> None:
    """As `System.removeForce`, but references to the force stay valid for as long as the System lives."""
    replace_force(system, index, openmm.CMMotionRemover())
    system.removeForce(index)


def _redirect_references(address: int, replacement: openmm.Force) -> None:
    for wrapper in gc.get_referrers(openmm.NonbondedForce, ClusterPairForce):
        if issubclass(type(wrapper), openmm.NonbondedForce) and int(getattr(wrapper, "this", 0)) == address:
            wrapper.this = replacement.this
