"""What the adapters share. They run the libraries' own methods, on views with a few attributes replaced."""

import weakref
from typing import Any, NoReturn

import numpy as np
import openmm
from numpy.typing import NDArray

from .._ensemble import Ensemble
from .._replicas import Replicas
from .._states import Groups, State

TOGETHER = "advances its replicas together"
IN_ONE_CALL = "gets its energies in one call"

# Beside the samplers and not in them, which keeps the replicas out of pickles and copies.
_kept: dict[int, weakref.WeakKeyDictionary[openmm.Context, tuple[int, Replicas]]] = {}


class View:
    """An object with some of its attributes replaced. The object itself gets every assignment."""

    def __init__(self, viewed: object, /, **replaced: Any) -> None:
        vars(self).update(replaced, _viewed=viewed)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._viewed, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._viewed, name, value)


class AboutToStep(BaseException):
    """No Exception, which a library would take for a blow-up."""


def stop(steps: int) -> NoReturn:
    """In the place of an integrator's `step`, this ends a library's method once the Context is ready."""
    raise AboutToStep


def replicas_of(sampler: object, context: openmm.Context, count: int) -> Replicas:
    """They last until the sampler or the Context goes, and keep neither alive."""
    if id(sampler) not in _kept:
        _kept[id(sampler)] = weakref.WeakKeyDictionary()
        weakref.finalize(sampler, _kept.pop, id(sampler))
    sets = _kept[id(sampler)]
    if context not in sets or sets[context][0] != count:
        sets[context] = count, Replicas(weakref.proxy(context), count)
    return sets[context][1]


def energies_in(context: openmm.Context, states: list[State], groups: Groups = -1) -> NDArray[np.float64]:
    """As `Replicas.energies`, with one row. A lone configuration needs no copy."""
    found = Ensemble([context]).energies(states, groups)
    return np.asarray(found.value_in_unit(openmm.unit.kilojoule_per_mole))


def why_untested(library: str, version: str, tested: list[str]) -> str | None:
    if ".".join(version.split(".")[:2]) in tested:
        return None
    return f"ClusterPair is tested with {library} {' and '.join(tested)}, and this is {version}"
