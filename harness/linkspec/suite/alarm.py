"""A deadline that interrupts whatever the main thread is doing."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SOON = 0.001


class TimeIsUp(BaseException):
    """The deadline has passed. Like KeyboardInterrupt, `except Exception` does not catch it."""


@contextmanager
def alarm(seconds: float | None) -> Iterator[None]:
    """Raise TimeIsUp within the block after that many seconds. None means no deadline."""

    def expire(*_: object) -> None:
        raise TimeIsUp

    def expire_again(lost: "sys.UnraisableHookArgs") -> None:
        """Try again, as Python drops an exception raised in a finaliser or a GC callback."""
        if lost.exc_type is TimeIsUp:
            signal.setitimer(signal.ITIMER_REAL, _SOON)
        else:
            hook(lost)

    handler = signal.signal(signal.SIGALRM, expire)
    hook, sys.unraisablehook = sys.unraisablehook, expire_again
    try:
        signal.setitimer(signal.ITIMER_REAL, 0 if seconds is None else max(seconds, _SOON))
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        sys.unraisablehook = hook
