"""OpenMM's ReplicaExchangeSampler and ExpandedEnsembleSampler."""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import app, unit

from .._replicas import Replicas, why_no_replicas
from .common import IN_ONE_CALL, TOGETHER, AboutToStep, View, energies_in, replicas_of, stop, why_untested
from .hooks import ONE_BY_ONE, STATE_BY_STATE, Method, announce, why_overridden

TESTED_VERSIONS = ["8.6"]
ENERGY = unit.kilojoule_per_mole
CONFORMATION = dict.fromkeys(("positions", "velocities", "parameters", "integratorParameters"), True)


def simulate(stock: Method, sampler: Any, iterations: int) -> None:
    for _ in range(iterations):  # a reporter may change anything, so each iteration decides anew
        if reason := _why_one_by_one(sampler):
            announce(sampler, ONE_BY_ONE, reason)
            stock(sampler, 1)
            continue
        announce(sampler, TOGETHER)
        sampler.replicaStateEnergy = None
        energies = _energy_matrix(sampler._sampler, _advance(sampler).energies)
        rows = (unit.Quantity(row, ENERGY) for row in energies.tolist())
        advanced = View(
            sampler,
            simulateReplica=lambda index: None,
            _sampler=View(sampler._sampler, computeAllEnergies=rows.__next__),
            reporters=(lambda _, report=report: report(sampler) for report in sampler.reporters),
            exchangeReplicas=partial(_exchange, sampler),
        )
        stock(advanced, 1)


def attempt_state_change(stock: Method, sampler: Any, state: openmm.State) -> Any:
    states = sampler._sampler
    if len(states.subsets) == 1:  # the states share one evaluation as it is
        return stock(sampler, state)
    if reason := _why_state_by_state(states) or why_no_replicas(states.context, stepping=False):
        announce(sampler, STATE_BY_STATE, reason)
        return stock(sampler, state)
    announce(sampler, IN_ONE_CALL)
    (row,) = _energy_matrix(states, partial(energies_in, states.context))
    energies = unit.Quantity(row.tolist(), ENERGY)
    return stock(View(sampler, _sampler=View(states, computeAllEnergies=lambda: energies)), state)


def _why_state_by_state(states: Any) -> str | None:
    return why_untested("OpenMM", openmm.__version__, TESTED_VERSIONS) or why_overridden(
        states, "applyState", "computeEnergy", "computeAllEnergies"
    )


def _why_one_by_one(sampler: Any) -> str | None:
    return (
        _why_state_by_state(sampler._sampler)
        or why_overridden(sampler, "simulateReplica")
        or why_overridden(sampler.simulation.integrator, "step")
        or why_no_replicas(sampler.simulation.context)
    )


def _prepare(sampler: Any, index: int) -> None:
    simulation = View(sampler.simulation, integrator=View(sampler.simulation.integrator, step=stop))
    with suppress(AboutToStep):
        app.ReplicaExchangeSampler.simulateReplica.__wrapped__(View(sampler, simulation=simulation), index)


def _advance(sampler: Any) -> Replicas:
    context, count = sampler.simulation.context, len(sampler.states)
    replicas = replicas_of(sampler, context, count)
    for index in range(count):
        _prepare(sampler, index)
        replicas.load(index)
    failures = replicas.step(sampler.stepsPerIteration)
    for index in range(count):
        if failures[index] is None:
            replicas.store(index)
            sampler.replicaConformation[index] = context.getState(**CONFORMATION)
    for index, failure in enumerate(failures):
        if failure is not None:
            raise openmm.OpenMMException(f"{failure} (in replica {index})") from failure
    return replicas


def _energy_matrix(states: Any, evaluate: Method) -> NDArray[np.float64]:
    """Replicas by states, in kJ/mol. The states of a subset share all parameters but temperatures."""
    subsets_with = defaultdict(list)
    for k, subset in enumerate(states.subsets):
        for groups in [range(32)] if states.groups is None else states.groups_of_groups[k]:
            subsets_with[frozenset(groups)].append(subset)
    columns: list[Any] = [0] * len(states.states)
    for groups, subsets in subsets_with.items():
        parameters = [states.parameters[subset[0]] for subset in subsets]
        energies = evaluate(parameters, -1 if states.groups is None else set(groups))
        for subset, energy in zip(subsets, energies.T, strict=True):
            for state in subset:
                if weight := 1 if states.groups is None else states.groups[state].get(min(groups)):
                    columns[state] += weight * energy
    return np.transpose(np.broadcast_arrays(*columns))


def _exchange(sampler: Any) -> None:
    """On plain numbers, because arithmetic with units takes as long as a small system's steps."""
    if why_overridden(sampler, "exchangeReplicas"):
        sampler.exchangeReplicas()
        return
    kt = sampler._kT
    if kt is None:
        kt = unit.MOLAR_GAS_CONSTANT_R * sampler.simulation.integrator.getTemperature()
    plain = View(
        sampler,
        replicaStateEnergy=sampler.replicaStateEnergy.value_in_unit(ENERGY),
        _kT=np.broadcast_to(kt.value_in_unit(ENERGY), len(sampler.states)).tolist(),
    )
    app.ReplicaExchangeSampler.exchangeReplicas(plain)
