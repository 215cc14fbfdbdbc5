"""Makes Python's signal handlers wait for a good moment."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

# Those with which a user or a batch system asks a job to save its work or to end.
REQUESTS = (
    signal.SIGINT,
    signal.SIGTERM,
    signal.SIGHUP,
    signal.SIGUSR1,
    signal.SIGUSR2,
    signal.SIGALRM,
    signal.SIGXCPU,
)


@contextmanager
def deferred_signals() -> Iterator[dict[int, FrameType | None]]:
    """Gives the signals that have come so far. Their handlers run at the end, or when they come again."""
    is_main = threading.current_thread() is threading.main_thread()  # no other runs handlers
    handlers = {
        int(each): found for each in REQUESTS if is_main and callable(found := signal.getsignal(each))
    }
    pending: dict[int, FrameType | None] = {}

    def defer(number: int, frame: FrameType | None) -> None:
        if number in pending:
            handlers[number](number, frame)
        pending[number] = frame

    def release(number: int) -> None:
        if signal.getsignal(number) is defer:
            signal.signal(number, handlers[number])
        if number in pending:
            handlers[number](number, pending.pop(number))

    with ExitStack() as stack:
        for number in handlers:
            stack.callback(release, number)
            signal.signal(number, defer)
        yield pending
