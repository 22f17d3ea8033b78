"""Running a program for another CPU under qemu-user.

qemu shares no code with the emulator's kernel, so it is an independent check. But it is not Linux
either, so where the two differ, neither is assumed to be right.
"""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from linkmodel.formats.elf.abi import PT
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.records import align_down, align_up
from linkmodel.load.map import PAGE
from linkspec.run.behaviour_facts import LOADER_STATUS
from linkspec.run.cpu import RuntimeCpu
from linkspec.run.emulator.kernel_exec import STACK_SIZE, reads_imply_execution
from linkspec.run.launch import Launch
from linkspec.run.trace import Ending, Trace

SIGNAL_REPORT = re.compile(rb"qemu: uncaught target signal .*\n")
SYSTEM_FOLDERS = ("lib", "lib64", "usr")
EMPTY_SEGMENT = b"cannot make segment writable for relocation: Cannot allocate memory"
"""ld.so's words when qemu 7.2 refuses to protect no bytes, which Linux allows."""


def obstacle(cpu: RuntimeCpu, image: Image, launch: Launch, must_be_traced: bool) -> str | None:
    """Why this program cannot be run under qemu, or None."""
    if shutil.which(cpu.qemu[0]) is None:
        return f"this host cannot run {cpu.arch.name} programs, and has no {cpu.qemu[0]}"
    if cpu.lacks_loader_of(image):
        return f"glibc for {cpu.arch.name} is not installed"
    if must_be_traced:
        return f"{cpu.qemu[0]} cannot be traced"
    if any("," in name + value for name, value in launch.env.items()):
        return f"{cpu.qemu[0]} cannot pass on a variable that holds a comma"
    return None


@contextmanager
def command(cpu: RuntimeCpu, launch: Launch) -> Iterator[list[str]]:
    """qemu's command line. Run it with an empty environment, or LD_PRELOAD would apply to qemu
    itself."""
    with tempfile.TemporaryDirectory(prefix="linkspec-root-") as root:
        for folder in SYSTEM_FOLDERS:
            Path(root, folder).symlink_to(cpu.system_root / folder)
        # The host's cache may name another build of libc than the loader's own.
        Path(root, "etc").mkdir()
        Path(root, "etc/ld.so.cache").touch()
        settings = [word for item in launch.env.items() for word in ("-E", "=".join(item))]
        program = shutil.which(cpu.qemu[0]) or cpu.qemu[0]
        yield [program, *cpu.qemu[1:], "-L", root, "-s", str(STACK_SIZE), *settings, *launch.argv]


def without_its_own_effects(trace: Trace, cpu: RuntimeCpu, image: Image) -> Trace:
    """Remove qemu's own messages, and abstain where the ending is qemu's and not the program's."""
    name, stderr = cpu.qemu[0], SIGNAL_REPORT.sub(b"", trace.stderr)
    if complaint := re.search(rb"^(?:\S*/)?qemu[-\w]*: (.*)", stderr, re.M):
        said = complaint[1].decode(errors="replace")[:200]
        trace = Trace(Ending("abstained", f"{name} gave up: {said}"))
    elif trace.ending == Ending("exit", LOADER_STATUS) and EMPTY_SEGMENT in stderr:
        trace = Trace(Ending("abstained", f"{name} cannot protect an empty segment"))
    elif _has_gap_in_relro(image):
        trace = Trace(Ending("abstained", f"{name} maps the gaps between a program's segments"))
    elif trace.ending == Ending("signal", "SIGSEGV") and reads_imply_execution(cpu, image):
        trace = Trace(
            Ending("abstained", f"{name} does not make data executable, as Linux would here")
        )
    return replace(trace, stderr=stderr, stand_in=name, untraced=f"{name} cannot be traced")


def _has_gap_in_relro(image: Image) -> bool:
    """Under Linux, ld.so cannot protect such a gap and gives up. Under qemu it succeeds."""
    if (relro := image.segment(PT.GNU_RELRO)) is None:
        return False
    return any(
        max(align_up(low.end, PAGE), align_down(relro.vaddr, PAGE))
        < align_down(min(high.vaddr, relro.end), PAGE)
        for low, high in pairwise(image.loads)
    )
