"""Changes a System's forces in one step, without leaving the user's references to them dangling."""

import gc
import weakref
from collections.abc import Iterable, Iterator

import numpy as np
import openmm

from ._force import ClusterPairForce
from ._library import c_int, call, handle

# A Context that was made earlier still reads the old forces, and such a Context keeps the System alive.
_retired: weakref.WeakKeyDictionary[openmm.System, list[openmm.System]] = weakref.WeakKeyDictionary()


class Edit:
    """Changes to a System's forces, none of which shows before `commit`. Indices are those before it."""

    def __init__(self, system: openmm.System) -> None:
        self._system = system
        self._address = handle(system, openmm.System)
        self.spare = openmm.System()  # owns the new forces before the commit, and the old ones after it
        self._count = system.getNumForces()
        self._places: dict[int, int] = {index: index for index in range(self._count)}
        self._appended: list[int] = []

    def replace(self, index: int, spare_indices: Iterable[int]) -> None:
        """The first of these spare forces takes the place, and the others go to the end."""
        self._places[index], *others = (self._count + spare_index for spare_index in spare_indices)
        self._appended += others

    def remove(self, index: int) -> None:
        del self._places[index]

    def commit(self) -> None:
        """Python references to a replaced NonbondedForce follow it."""
        successors = {
            int(self._system.getForce(index).this): self.spare.getForce(place - self._count)
            for index, place in self._places.items()
            if place != index
        }
        references = [wrapper for wrapper in _nonbonded_wrappers() if int(wrapper.this) in successors]
        _retired.setdefault(self._system, []).append(self.spare)
        order = np.array([*self._places.values(), *self._appended], np.intc)
        spare = handle(self.spare, openmm.System)
        call("clusterpair_exchange_forces", self._address, spare, c_int(len(order)), order.ctypes)
        for wrapper in references:
            wrapper.this = successors[int(wrapper.this)].this


def _nonbonded_wrappers() -> Iterator[openmm.NonbondedForce]:
    for wrapper in gc.get_referrers(openmm.NonbondedForce, ClusterPairForce):
        if issubclass(type(wrapper), openmm.NonbondedForce) and hasattr(wrapper, "this"):
            yield wrapper
