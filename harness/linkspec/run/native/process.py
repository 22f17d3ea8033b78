"""Running a program on the host's own CPU and kernel, as a check on the emulator.

A program for another CPU runs under qemu-user. This is not a sandbox: the program has the user's
rights. It is only kept within limits.
"""

import errno
import mmap
import resource
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import IO

from linkmodel.formats.elf.image import Image
from linkspec.run.cpu import RuntimeCpu
from linkspec.run.cpus import cpu_for
from linkspec.run.emulator.files import Files
from linkspec.run.emulator.kernel_exec import AT_BASE, STACK_SIZE, read_program
from linkspec.run.got.tracer import GotTracer, Watch
from linkspec.run.launch import LIMITS, Launch, RunLimits
from linkspec.run.libc import LIBC, memory_file, ptrace
from linkspec.run.modules import MODULES_CHANGE, find_modules
from linkspec.run.native import qemu
from linkspec.run.native.ptrace import TRACEME, Tracee, next_stop
from linkspec.run.native.watchdog import TOO_SLOW_TO_TRACE, Child, supervised
from linkspec.run.trace import Ended, Ending, Trace
from linkspec.toolchain.process import PR_SET_PDEATHSIG, signal_name

HOST_AT_FAULT = (errno.EACCES, errno.EPERM, errno.ENOMEM, errno.EAGAIN, errno.ETXTBSY, errno.E2BIG)
NO_PTRACE = "ptrace is not allowed here"
# An ignored signal stays ignored in a child. Python ignores these two, but `subprocess` resets
# them.
_INHERITED_IF_IGNORED = signal.valid_signals() - {signal.SIGPIPE, signal.SIGXFSZ}


def run_natively(
    launch: Launch,
    watch: Watch | None = None,
    limits: RunLimits = LIMITS,
    tracee: Callable[[int, RuntimeCpu], Tracee] = Tracee,
    observe: Callable[[Tracee, GotTracer], None] = lambda tracee, tracer: None,
) -> Trace:
    """With a `watch` it is traced, and `observe` is called before its first instruction."""
    image = read_program(launch)
    if isinstance(image, Ending):
        return Trace.not_run(image)
    cpu = cpu_for(image)
    if not cpu.is_host:
        return _run_in_qemu(cpu, image, launch, watch, limits)
    if watch is None:
        return _run(launch.argv, launch, limits)
    return _run(
        launch.argv, launch, limits, lambda pid: _follow(tracee(pid, cpu), launch, watch, observe)
    )


def _run_in_qemu(
    cpu: RuntimeCpu, image: Image, launch: Launch, watch: Watch | None, limits: RunLimits
) -> Trace:
    if why := qemu.obstacle(cpu, image, launch, must_be_traced=bool(watch and watch.swaps)):
        return Trace.not_run(Ending("abstained", why))
    with qemu.command(cpu, launch) as argv:
        # qemu writes a core file of its own for any limit but 0.
        trace = _run(argv, replace(launch, env={}), limits, core=0)
    return qemu.without_its_own_effects(trace, cpu, image)


def _run(
    argv: Sequence[str],
    launch: Launch,
    limits: RunLimits,
    follow: Callable[[int], Trace] | None = None,
    core: int = 1,  # 1 byte is too small for a core file, and unlike 0 it also stops a piped dump.
) -> Trace:
    trace, lost = Trace.not_run(Ending("abstained", "it was not traced")), None
    # The streams are in memory, so that a full disk loses none of the output.
    with memory_file() as stdout, memory_file() as stderr:
        try:
            with _to_be_inherited(limits, core):
                process = subprocess.Popen(
                    argv,
                    cwd=launch.folder,
                    env=launch.env,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    process_group=0,
                    preexec_fn=_ask_to_be_traced if follow else None,
                )
        except subprocess.SubprocessError:
            if follow is None:
                raise
            return replace(_run(argv, launch, limits), untraced=NO_PTRACE)
        except OSError as error:
            refusal = Ending("refused", f"execve fails with {errno.errorcode[error.errno or 0]}")
            is_ours = error.errno in HOST_AT_FAULT
            return Trace.not_run(refusal._replace(kind="abstained") if is_ours else refusal)
        with supervised(process, limits, is_traced=bool(follow)) as child:
            # Set before the fork, this limit would also apply to linkspec.
            with suppress(ProcessLookupError):
                cpu = _soft_limit(resource.RLIMIT_CPU, limits.cpu_seconds)
                resource.prlimit(child.pid, resource.RLIMIT_CPU, cpu)
            if follow and next_stop(child.pid) == signal.SIGTRAP:
                try:
                    trace = follow(child.pid)
                except OSError as error:
                    trace = Trace.not_run(Ending("abstained", f"ptrace failed: {error.strerror}"))
                    lost = None if child.stopped else trace.untraced
                    child.kill()  # It may have breakpoints in it.
        output = [_read(stream, limits) for stream in (stdout, stderr)]
    if lost or child.stopped == TOO_SLOW_TO_TRACE:
        return replace(_run(argv, launch, limits), untraced=lost or child.stopped)
    ending = _ending(child, any(len(text) > limits.output for text in output), limits)
    untraced = str(ending) if ending.kind == "stopped" else trace.untraced
    return replace(trace, ending=ending, stdout=output[0], stderr=output[1], untraced=untraced)


def _soft_limit(kind: int, limit: int) -> tuple[int, int]:
    hard = resource.getrlimit(kind)[1]
    return limit if hard < 0 else min(limit, hard), hard


@contextmanager
def _to_be_inherited(limits: RunLimits, core: int) -> Iterator[None]:
    """Gives this process the program's limits and signal state for a moment, for the child to
    inherit. Setting them in the child would need a full fork of this large process, which is
    slow."""
    with ExitStack() as undo:
        for kind, limit in (
            (resource.RLIMIT_CORE, core),
            (resource.RLIMIT_STACK, STACK_SIZE),
            (resource.RLIMIT_FSIZE, limits.output + 1),
        ):
            undo.callback(resource.setrlimit, kind, resource.getrlimit(kind))
            resource.setrlimit(kind, _soft_limit(kind, limit))
        for number in _INHERITED_IF_IGNORED:
            if signal.getsignal(number) is signal.SIG_IGN:  # A handler is not inherited.
                undo.callback(signal.signal, number, signal.signal(number, lambda *_: None))
        blocked = signal.pthread_sigmask(signal.SIG_SETMASK, ())
        undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
        yield


def _ask_to_be_traced() -> None:
    LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    ptrace(TRACEME)


def _follow(
    tracee: Tracee, launch: Launch, watch: Watch, observe: Callable[[Tracee, GotTracer], None]
) -> Trace:
    tracer, files = GotTracer(tracee, watch, launch.program), Files(launch.folder)

    def read(path: str) -> bytes:
        with suppress(OSError, Ended):
            return files.find(path).data
        return b""

    def notice_modules(system_call: str = MODULES_CHANGE[0]) -> None:
        if system_call in MODULES_CHANGE:
            modules = find_modules(tracee.mappings(), launch.folder, read, mmap.PAGESIZE)
            loaders = (m.code for m in modules if loader_base and m.base == loader_base)
            tracer.update(modules, next(loaders, range(0)))

    try:
        loader_base = tracee.auxiliary(AT_BASE)
        observe(tracee, tracer)
        notice_modules()
        tracer.untraced = tracee.follow(notice_modules) or tracer.untraced
        return tracer.finish(Trace(Ending("abstained", "it has not ended")))
    finally:
        tracee.close()


def _read(stream: IO[bytes], limits: RunLimits) -> bytes:
    stream.seek(0)
    return stream.read(limits.output + 1)


def _ending(child: Child, flooded: bool, limits: RunLimits) -> Ending:
    if flooded:
        return Ending("stopped", limits.too_loud)
    if child.status == -signal.SIGXCPU:
        return Ending("stopped", limits.too_long)
    if child.stopped and child.status == -signal.SIGKILL:
        return Ending("stopped", child.stopped)
    if child.status < 0:
        return Ending("signal", signal_name(-child.status))
    return Ending("exit", child.status)
