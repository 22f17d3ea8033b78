"""A deadline that interrupts whatever the main thread is doing."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_SOON = 0.001


class TimeIsUp(BaseException):
    """Like KeyboardInterrupt, it may arise anywhere, and no handler of errors may swallow it."""


@contextmanager
def alarm(seconds: float | None) -> Iterator[None]:
    """Raises TimeIsUp within the block. None is no deadline."""

    def expire(*_: object) -> None:
        raise TimeIsUp

    def expire_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that comes during a finaliser or a collector's callback."""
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
