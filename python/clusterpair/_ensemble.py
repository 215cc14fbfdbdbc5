"""Steps many Simulations or Contexts in the same launches."""

import ctypes
import json
import operator
import warnings
import weakref
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import openmm
from openmm import app, unit

from ._library import c_int, call, call_for_text, handle, library
from ._schedule import Member, Schedule
from ._signals import deferred_signals
from ._states import Groups, State, energies

LONGEST_CALL = 2**31 - 1


class Ensemble:
    """Simulations or Contexts that are stepped together. Those that are alike share every launch on the card.

    Between calls each member is an ordinary Simulation or Context, which a script may read and change.
    """

    def __init__(self, members: Iterable[Member]) -> None:
        if not isinstance(members, Iterable):
            raise TypeError(f"expected a list of Simulations or Contexts, not a {type(members).__name__}")
        self._members = tuple(members)
        self._failures: dict[int, str] = {}
        self._native = _Native(self._contexts())

    @property
    def members(self) -> tuple[Member, ...]:
        """In the order in which they were given, which numbers them from 0."""
        return self._members

    @property
    def failures(self) -> dict[int, str]:
        """The error message of each member that failed in the last `step`, by its number."""
        return dict(sorted(self._failures.items()))

    def step(self, steps: int) -> None:
        """Advance each member by this many steps, as its own `step` would, reporters included.

        A member that blows up, or whose reporter raises, stops there. The error is raised once the others
        have finished.
        """
        steps = _step_count(steps)
        self._bound()
        self._failures = {}
        outcome = _Outcome(self._failures)
        alone = [k for k, member in enumerate(self._members) if _why_python_steps(member)]
        try:
            self._step_together([k for k in range(len(self._members)) if k not in alone], steps, outcome)
            for k in alone:
                if not outcome.ends_all:
                    with outcome.watching(k):
                        _stepper_of(self._members[k]).step(steps)
            outcome.raise_any()
        finally:
            outcome.error = None  # a cycle through its traceback would keep the Contexts alive

    def energies(self, states: Iterable[State], groups: Groups = -1) -> unit.Quantity:
        """Each member's potential energy in each state, as a members x states array.

        A state is a dict of global parameters. Those that it leaves out keep the member's own values.
        `groups` selects force groups, as in `getState`.
        """
        function, native = "OpenMM_ClusterPairEnsemble_getEnergies", self._bound()
        found = energies(function, native.handle, len(self._members), states, groups)
        return unit.Quantity(found, unit.kilojoule_per_mole)

    def describe(self) -> list[dict[str, Any]]:
        """Return a dict for each member, with the number of its `batch` and the `reason`.

        The members of a batch share their launches. `batch` is None for a member that runs in turn.
        """
        text = call_for_text("OpenMM_ClusterPairEnsemble_describe", self._bound().handle)
        entries: list[dict[str, Any]] = json.loads(text)
        numbers: dict[int, int] = {}
        for member, entry in zip(self._members, entries, strict=True):
            if reason := _why_python_steps(member):
                entry.update(batch=None, reason=reason)
            elif entry["batch"] is not None:
                entry["batch"] = numbers.setdefault(entry["batch"], len(numbers))
        return entries

    def __reduce__(self) -> NoReturn:
        raise TypeError("An Ensemble cannot be copied or pickled. Save its members' checkpoints instead.")

    def _contexts(self) -> list[openmm.Context]:
        return [_context_of(member, number) for number, member in enumerate(self._members)]

    def _bound(self) -> "_Native":
        """A Simulation may have got another Context since the last call."""
        contexts = self._contexts()
        if not self._native.is_of(contexts):
            self._native = _Native(contexts)
        return self._native

    def _step_together(self, numbers: list[int], steps: int, outcome: "_Outcome") -> None:
        schedules = {}
        for k in numbers:
            with outcome.watching(k):
                schedules[k] = Schedule(self._members[k], steps)
        while not outcome.ends_all:
            going = {
                k: each for k, each in schedules.items() if each.steps_to_stop and k not in self._failures
            }
            if not going:
                return
            outcome.warn_of_stopped()
            length = min(LONGEST_CALL, *(each.steps_to_stop for each in going.values()))
            # A handler then finds every member at the same stage, with its reports written.
            with deferred_signals() as signals:
                taken, failures = self._bound().step(length, going, lambda: bool(signals))
                for k, schedule in going.items():
                    if k in failures:
                        outcome.note(k, failures[k])
                    else:
                        with outcome.watching(k):
                            schedule.advance(taken)


class _Native:
    """The library's ensemble. It keeps no Context alive, so one that a Simulation drops frees its memory."""

    def __init__(self, contexts: list[openmm.Context]) -> None:
        self.handle = ctypes.c_void_p()
        addresses = (ctypes.c_void_p * len(contexts))(*(handle(each, openmm.Context) for each in contexts))
        call("OpenMM_ClusterPairEnsemble_create", c_int(len(contexts)), addresses, ctypes.byref(self.handle))
        weakref.finalize(self, library.OpenMM_ClusterPairEnsemble_destroy, self.handle)
        self._contexts = list(map(weakref.ref, contexts))

    def is_of(self, contexts: list[openmm.Context]) -> bool:
        return all(known() is context for known, context in zip(self._contexts, contexts, strict=True))

    def step(
        self, steps: int, going: Container[int], should_stop: Callable[[], bool]
    ) -> tuple[int, dict[int, str]]:
        """The steps that those members took, and the messages of those that failed."""
        numbers = range(len(self._contexts))
        resting = (ctypes.c_int * len(numbers))(*(k not in going for k in numbers))
        stop = ctypes.CFUNCTYPE(ctypes.c_bool)(should_stop)
        failures = {}
        try:
            call("clusterpair_ensemble_step", self.handle, c_int(steps), resting, stop)
        except openmm.OpenMMException:
            for k in numbers:
                if text := call_for_text("OpenMM_ClusterPairEnsemble_getFailure", self.handle, c_int(k)):
                    failures[k] = text
            if not failures:
                raise
        return library.clusterpair_ensemble_steps_taken(self.handle), failures


class _Outcome:
    """Keeps the members' errors until the others have finished."""

    def __init__(self, failures: dict[int, str]) -> None:
        self.failures = failures
        self.error: BaseException | None = None  # the one that is raised as it is
        self._warned = 0

    @property
    def ends_all(self) -> bool:
        """As after `sys.exit` in a reporter."""
        return self.error is not None and not isinstance(self.error, Exception)

    def note(self, number: int, message: str) -> None:
        self.failures[number] = f"{message} (in member {number} of the Ensemble)"

    @contextmanager
    def watching(self, number: int) -> Iterator[None]:
        try:
            yield
        except openmm.OpenMMException as error:
            self.note(number, str(error))
        except Exception as error:
            self.note(number, repr(error))
            self.error = self.error or error
        except BaseException as error:
            self.error = error

    def warn_of_stopped(self) -> None:
        """The error itself may be days away."""
        for message in list(self.failures.values())[self._warned :]:
            with suppress(RuntimeWarning):  # a filter that makes it an error would stop the others
                text = f"ClusterPair: a member has stopped, and the others go on: {message}"
                warnings.warn(text, RuntimeWarning, stacklevel=4)
        self._warned = len(self.failures)

    def raise_any(self) -> None:
        messages = "\n".join(self.failures[k] for k in sorted(self.failures))
        if self.error is not None:
            if messages and hasattr(self.error, "add_note"):  # from Python 3.11
                self.error.add_note(messages)
            raise self.error
        if messages:
            raise openmm.OpenMMException(messages)


def _step_count(steps: int) -> int:
    try:
        count = operator.index(steps)
    except TypeError:
        raise TypeError(f"the number of steps must be an integer, not {steps!r}") from None
    if count < 0:
        raise ValueError(f"the number of steps must not be negative, but is {count}")
    return count


def _context_of(member: Member, number: int) -> openmm.Context:
    if not isinstance(member, Member):
        raise TypeError(f"member {number} is a {type(member).__name__}, not a Simulation or a Context")
    context = getattr(member, "context", None) if isinstance(member, app.Simulation) else member
    if not isinstance(context, openmm.Context) or not context.thisown:
        raise openmm.OpenMMException(f"The Context of member {number} of the Ensemble has been deleted")
    return context


def _stepper_of(member: Member) -> Any:
    return member if isinstance(member, app.Simulation) else member.getIntegrator()


def _why_python_steps(member: Member) -> str | None:
    """Launches that are shared would skip the member's own Python code."""
    if isinstance(member, app.Simulation):
        methods = [(member, "step"), (member, "_simulate"), (member.integrator, "step")]
    else:
        methods = [(member.getIntegrator(), "step")]
    for owner, name in methods:
        if getattr(getattr(owner, name), "__module__", None) not in (
            "openmm.openmm",
            app.Simulation.__module__,
        ):
            return f"its {type(owner).__name__} overrides {name} in Python"
    return None
