"""Runs the real linker from a shim, just as the build would have run it."""

import os
import signal
import sys
from collections.abc import Callable, Collection, Sequence

from linkspec.capture import shim_files

ENDED_BY_BUILD = "the build ended the linker"

_PASSED_ON = (
    *(signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM),
    *(signal.SIGALRM, signal.SIGUSR1, signal.SIGUSR2),
)
_CHANGED_IN_A_SHIM = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGCHLD)
_NOT_FOUND = 127


def _nothing() -> None:
    pass


class RealLinker:
    def __init__(
        self,
        program: str,
        own_name: str,
        words: list[str],
        environment: dict[str, str],
        ignored: Collection[int] = (),
    ) -> None:
        self.program, self.environment = program, environment
        self.own_name = own_name
        """The linker's argv[0], which it prints in error messages."""
        self.words = words
        """Its command, which works from any folder and may contain `{inputs}` and `{output}`."""
        self.ignored = ignored
        """The signals that were ignored when the build started it."""
        # Otherwise the linker's status could be lost.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)

    def become(self, arguments: Sequence[str], on_failure: Callable[[], object] = _nothing) -> None:
        """Replace this process by the linker. This never returns."""
        try:
            for number in _CHANGED_IN_A_SHIM:
                signal.signal(number, signal.SIG_IGN if number in self.ignored else signal.SIG_DFL)
            os.execve(self.program, [self.own_name, *self._fill_in(arguments)], self.environment)
        except OSError as error:
            on_failure()
            print(f"{self.own_name}: {error.strerror}", file=sys.stderr, flush=True)
        finally:
            os._exit(_NOT_FOUND)

    def link(
        self,
        arguments: Sequence[str],
        streams: dict[int, int] | None = None,
        meanwhile: Callable[[], object] = _nothing,
    ) -> tuple[int, str]:
        """Run the linker as a child, and pass the build's signals on to it.

        Return its exit status or negated signal number, and the reason if it did not end by itself.
        `streams` maps our descriptors to those that the linker gets in their place."""
        passed_on = [n for n in _PASSED_ON if signal.getsignal(n) is not signal.SIG_IGN]
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, passed_on)
        failed, fail = os.pipe()
        if (child := os.fork()) == 0:
            for number, descriptor in (streams or {}).items():
                os.dup2(descriptor, number)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            self.become(arguments, lambda: os.write(fail, b"!"))
        os.close(fail)
        obstacles = ["the linker could not start"] if os.read(failed, 1) else []
        os.close(failed)

        def pass_on(number: int, _: object) -> None:
            obstacles.append(ENDED_BY_BUILD)
            os.kill(child, number)

        for number in passed_on:
            signal.signal(number, pass_on)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        meanwhile()
        # Until it is reaped, no other process can get its id, so `pass_on` is safe.
        os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        for number in passed_on:
            signal.signal(number, signal.SIG_DFL)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), next(iter(obstacles), "")

    def _fill_in(self, arguments: Sequence[str]) -> list[str]:
        template, output = self.words[1:], ""
        if any("{output}" in word for word in template):
            words = shim_files.expand_response_files(arguments)
            arguments, output = shim_files.without_output(words), shim_files.output_of(words)
        filled: list[str] = []
        for word in template if "{inputs}" in template else [*template, "{inputs}"]:
            filled += arguments if word == "{inputs}" else [word.replace("{output}", output)]
        return filled


def end_as(code: int) -> None:
    """Exit with the linker's status, or die of its signal. This never returns."""
    if code < 0:
        import resource

        # Do not overwrite the linker's core dump with ours.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        os.kill(os.getpid(), -code)
    os._exit(code)
