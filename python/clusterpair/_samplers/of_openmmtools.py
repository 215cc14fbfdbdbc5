"""openmmtools' MultiStateSampler and its subclasses, which are also OpenFE's.

openmmtools asks for one replica at a time, through mpiplus. The first request does the work for all of the
rank's replicas. That is inside mpiplus, which tells the other ranks of an error.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import mpiplus
import numpy as np
import openmm
import openmmtools
from numpy.typing import NDArray
from openmm import unit
from openmmtools import cache, mcmc, multistate, states

from .._replicas import Replicas, why_no_replicas
from .._states import State
from .common import IN_ONE_CALL, TOGETHER, AboutToStep, View, energies_in, replicas_of, stop, why_untested
from .hooks import ONE_BY_ONE, STATE_BY_STATE, Method, announce, why_overridden

TESTED_VERSIONS = ["0.25", "0.26"]  # the first by way of OpenFE's test

Outcomes = dict[int, Exception | None]  # by replica; one that has not been stepped is absent


def propagate(stock: Method, sampler: Any) -> None:
    if reason := _why_not_adapted(sampler, "_propagate_replica"):
        announce(sampler, ONE_BY_ONE, reason)
        stock(sampler)
        return
    advance_share = functools.cache(lambda: _advance_share(sampler))

    def propagate_replica(replica: int) -> Any:
        outcomes = advance_share()
        if replica not in outcomes:
            return sampler._propagate_replica(replica)
        if (failure := outcomes[replica]) is None:
            return sampler._sampler_states[replica].__getstate__()

        def fail(steps: int) -> None:
            raise failure

        # The failure counts as the first attempt. The others, and the files of the last, are openmmtools'.
        return _propagate_with(sampler, replica, _FirstStep(sampler.sampler_context_cache, fail))

    stock(View(sampler, _propagate_replica=propagate_replica))


def compute_energies(stock: Method, sampler: Any) -> None:
    if reason := _why_not_adapted(sampler, "_compute_replica_energies"):
        _announce_energies(sampler, reason)
    if reason or isinstance(sampler, multistate.ParallelTemperingSampler):  # which needs one for each replica
        stock(sampler)
        return
    compute_share = functools.cache(lambda: _reduced_potentials(sampler))

    def compute_replica_energies(replica: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        row = compute_share()[replica]
        return row[_neighbors(sampler, replica)], row[sampler.n_states :]

    stock(View(sampler, _compute_replica_energies=compute_replica_energies))


class _FirstStep(cache.ContextCache):
    """Another cache's Contexts, with a function in the place of the integrator's first `step`."""

    def __init__(self, contexts: cache.ContextCache, step: Method) -> None:
        self.contexts, self.step = mcmc.MCMCMove._get_context_cache(contexts), step

    def get_context(self, *arguments: Any) -> tuple[openmm.Context, View]:
        self.context, integrator = self.contexts.get_context(*arguments)
        first = iter([self.step])
        return self.context, View(integrator, step=lambda steps: next(first, integrator.step)(steps))


def _why_not_adapted(sampler: Any, method: str) -> str | None:
    if reason := why_untested("openmmtools", openmmtools.__version__, TESTED_VERSIONS):
        return reason
    # A state of the user's own may do more to a Context than set its parameters.
    whole = [*sampler._thermodynamic_states, *sampler._unsampled_states]
    parts = [part for state in whole for part in vars(state).get("_composable_states", [])]
    reasons = (why_overridden(state, "apply_to_context") for state in [*whole, *parts])
    return why_overridden(sampler, method) or next(filter(None, reasons), None)


def _why_not_plain(move: Any) -> str | None:
    if mcmc.LangevinDynamicsMove not in type(move).__mro__:  # isinstance takes every move for one
        return f"a {type(move).__name__} is not a plain Langevin move"
    return why_overridden(move, "apply", "_get_integrator", "_before_integration", "_after_integration")


def _share(sampler: Any) -> range:
    """The replicas that mpiplus gives to this rank."""
    world = mpiplus.get_mpicomm()
    return range(sampler.n_replicas) if world is None else range(world.rank, sampler.n_replicas, world.size)


def _replicas(sampler: Any, context: openmm.Context) -> Replicas:
    return replicas_of(sampler, context, len(_share(sampler)))


def _propagate_with(sampler: Any, replica: int, contexts: _FirstStep) -> Any:
    view = View(sampler, sampler_context_cache=contexts)
    return multistate.MultiStateSampler._propagate_replica.__wrapped__(view, replica)


def _advance_share(sampler: Any) -> Outcomes:
    alike = defaultdict(list)
    for replica in _share(sampler):
        index = sampler._replica_thermodynamic_states[replica]
        move = sampler._mcmc_moves[index]
        if reason := _why_not_plain(move):
            announce(sampler, ONE_BY_ONE, reason)
        else:
            alike[sampler._thermodynamic_states[index]._standard_system_hash, move.n_steps].append(replica)
    outcomes: Outcomes = {}
    for (_, steps), group in alike.items():
        if len(group) > 1:
            outcomes |= _advance(sampler, group, steps)
        elif len(alike) > 1:
            announce(sampler, "steps a replica alone", "no other has its System and its number of steps")
    return outcomes


def _prepare(sampler: Any, replica: int) -> openmm.Context:
    contexts = _FirstStep(sampler.sampler_context_cache, stop)
    with suppress(AboutToStep):
        _propagate_with(sampler, replica, contexts)
    return contexts.context


def _advance(sampler: Any, group: list[int], steps: int) -> Outcomes:
    loaded: dict[openmm.Context, list[int]] = defaultdict(list)  # one Context for each kind of integrator
    for replica in group:
        context = _prepare(sampler, replica)
        if reason := why_no_replicas(context):
            announce(sampler, ONE_BY_ONE, reason)
            break
        _replicas(sampler, context).load(len(loaded[context]))
        loaded[context].append(replica)
    outcomes: Outcomes = {}
    for context, members in loaded.items():
        announce(sampler, TOGETHER)
        replicas = _replicas(sampler, context)
        for k, (replica, failure) in enumerate(zip(members, replicas.step(steps), strict=False)):
            if failure is None:
                replicas.store(k)
            outcomes[replica] = failure or _take_result(sampler._sampler_states[replica], context)
    return outcomes


def _take_result(configuration: states.SamplerState, context: openmm.Context) -> Exception | None:
    result = states.SamplerState.from_context(context)
    if np.isnan(result.potential_energy / unit.kilojoule_per_mole):
        return FloatingPointError("The potential energy is NaN")
    configuration.__setstate__(result.__getstate__())
    return None


def _neighbors(sampler: Any, replica: int) -> list[int]:
    return list(sampler._neighborhood(sampler._replica_thermodynamic_states[replica]))


def _announce_energies(sampler: Any, reason: str = "") -> None:
    """A run begins with energies, but the line about its steps says more."""
    if sampler.iteration > 0 and (reason or len(_share(sampler)) == 1):
        announce(sampler, STATE_BY_STATE if reason else IN_ONE_CALL, reason)


def _reduced_potentials(sampler: Any) -> NDArray[np.float64]:
    """Replicas by sampled and unsampled states. Only what this rank has to give is sure to be filled in."""
    every = [*sampler._thermodynamic_states, *sampler._unsampled_states]
    replicas_wanting = defaultdict(list)
    for indices in states.group_by_compatibility(every)[1]:
        for replica in _share(sampler):
            near = set(_neighbors(sampler, replica))
            replicas_wanting[tuple(k for k in indices if k in near or k >= sampler.n_states)].append(replica)
    matrix = np.full((sampler.n_replicas, len(every)), np.nan)
    for columns, rows in replicas_wanting.items():
        if columns:
            configurations = [sampler._sampler_states[replica] for replica in rows]
            matrix[np.ix_(rows, columns)] = _evaluate(sampler, configurations, [every[k] for k in columns])
    return matrix


def _evaluate(sampler: Any, configurations: list[Any], compatible: list[Any]) -> NDArray[np.float64]:
    context, _ = sampler.energy_context_cache.get_context(compatible[0])

    def each_in_context() -> Iterator[int]:
        for k, configuration in enumerate(configurations):
            configuration.apply_to_context(context, ignore_velocities=True)
            yield k

    reason = why_no_replicas(context, stepping=False)
    if len(compatible) > 1:
        _announce_energies(sampler, reason or "")
    if reason or len(compatible) == 1:
        at_states = states.ThermodynamicState.reduced_potential_at_states
        return np.array([at_states(context, compatible) for _ in each_in_context()])
    parameters: list[State] = []
    for state in compatible:
        state.apply_to_context(context)
        parameters.append(dict(context.getParameters()))
    if len(configurations) == len(_share(sampler)) > 1:  # a call evaluates all of a set, so it must be full
        replicas = _replicas(sampler, context)
        for k in each_in_context():
            replicas.load(k, stepping=False)
        energies = replicas.energies(parameters)
    else:
        energies = np.concatenate([energies_in(context, parameters) for _ in each_in_context()])
    return _reduce(energies, configurations, compatible)


def _reduce(
    energies: NDArray[np.float64], configurations: list[Any], compatible: list[Any]
) -> NDArray[np.float64]:
    """A column at a time, because arithmetic with units is slow."""
    boxes = np.array([each.box_vectors.value_in_unit(unit.nanometer) for each in configurations])
    areas = unit.Quantity(boxes[:, 0, 0] * boxes[:, 1, 1], unit.nanometer**2)
    volumes = areas * unit.Quantity(boxes[:, 2, 2], unit.nanometer)
    columns = [
        states.ThermodynamicState._compute_reduced_potential(
            unit.Quantity(column, unit.kilojoule_per_mole),
            state.temperature,
            volumes,
            state.pressure,
            areas,
            state.surface_tension,
        )
        for state, column in zip(compatible, energies.T, strict=True)
    ]
    return np.transpose(columns)
