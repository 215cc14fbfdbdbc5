"""Puts the adapters in the place of the samplers' methods, whenever their libraries are imported.

`run` loads this file alone into every Python that it starts. So it imports only the standard library, and an
adapter is imported when a sampler first needs it.
"""

import functools
import importlib
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NamedTuple

Method = Callable[..., Any]


class Hook(NamedTuple):
    sampler: str
    method: str
    adapter: str  # module.function, which takes the library's method and then that method's arguments
    for_one_replica: str = ""  # the method that an override of `method` would call in a loop of its own


HOOKS = {
    "openmm.app.replicaexchangesampler": [
        Hook("ReplicaExchangeSampler", "simulate", "of_openmm.simulate", "simulateReplica")
    ],
    "openmm.app.expandedensemblesampler": [
        Hook("ExpandedEnsembleSampler", "attemptStateChange", "of_openmm.attempt_state_change")
    ],
    "openmmtools.multistate.multistatesampler": [
        Hook("MultiStateSampler", "_propagate_replicas", "of_openmmtools.propagate", "_propagate_replica"),
        Hook("MultiStateSampler", "_compute_energies", "of_openmmtools.compute_energies"),
    ],
}
ONE_BY_ONE = "steps its replicas one by one"
STATE_BY_STATE = "computes its energies state by state"

requests: set[str] = set()  # who wants the adapters: "enable", "run"
_told: set[tuple[str, str]] = set()
_adapted: set[tuple[int, Hook]] = set()


def request(by: str) -> None:
    requests.add(by)
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
        for name in HOOKS.keys() & sys.modules.keys():
            _patch(sys.modules[name])


def announce(sampler: object, what: str, reason: str = "") -> None:
    _tell(type(sampler).__name__, what, reason)


def _tell(name: str, what: str, reason: str) -> None:
    """Once for each class of sampler and each reason."""
    if (name, reason or what) not in _told:
        _told.add((name, reason or what))
        sys.stderr.write(f"ClusterPair: {name} {what}{reason and ', because '}{reason}.\n")


def why_overridden(thing: object, *methods: str) -> str | None:
    """By a subclass, on the instance or in the library's class itself."""
    for name in methods:
        method: Any = getattr(thing, name)
        if getattr(method, "__globals__", None) is globals():
            method = method.__wrapped__
        module = getattr(method, "__globals__", {}).get("__name__", "")
        if module.partition(".")[0] not in ("openmm", "openmmtools"):
            return f"{type(thing).__name__}.{name} is overridden"
    return None


def _is_on() -> bool:
    if not requests:
        return False
    value = os.environ.get("CLUSTERPAIR_BATCH", "")
    if value not in ("", "0", "1"):
        raise ValueError(f"CLUSTERPAIR_BATCH must be 0 or 1, but it is '{value}'")
    return value != "0"


def _adapt(stock: Method, hook: Hook) -> Method:
    module, function = hook.adapter.split(".")

    @functools.wraps(stock)
    def method(sampler: object, *arguments: Any, **keywords: Any) -> Any:
        if _is_on():
            _adapted.add((id(sampler), hook))
            try:
                adapter = getattr(importlib.import_module(f"clusterpair._samplers.{module}"), function)
            except ImportError as error:  # `run` may start the Python of another environment
                announce(sampler, ONE_BY_ONE, f"an import failed: {error}")
            else:
                return adapter(stock, sampler, *arguments, **keywords)
        return stock(sampler, *arguments, **keywords)

    return method


def _watch(stock: Method, hook: Hook) -> Method:
    """Notices an override that never reaches the adapter."""

    @functools.wraps(stock)
    def method(sampler: object, *arguments: Any, **keywords: Any) -> Any:
        is_passed_by = _is_on() and (id(sampler), hook) not in _adapted
        if is_passed_by and getattr(getattr(sampler, hook.method), "__globals__", None) is not globals():
            announce(sampler, ONE_BY_ONE, f"{type(sampler).__name__}.{hook.method} is overridden")
        return stock(sampler, *arguments, **keywords)

    return method


def _patch(module: ModuleType) -> None:
    for hook in HOOKS[module.__name__]:
        sampler = getattr(module, hook.sampler, None)
        wrappers = {hook.method: _adapt} | ({hook.for_one_replica: _watch} if hook.for_one_replica else {})
        if missing := [name for name in wrappers if not hasattr(sampler, name)]:
            _tell(hook.sampler, "stays as it is", f"this version of its library has no {missing[0]}")
            continue
        for name, wrap in wrappers.items():
            setattr(sampler, name, wrap(getattr(sampler, name), hook))


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in HOOKS else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:  # an archive has one loader for all its modules
                    _patch(module)

            spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec
