"""Checks whether this machine can start a submission's ELF file.

If it cannot start a valid program, that is not the student's fault. A damaged file is, so it is
left for the kernel to refuse.
"""

import os
import struct
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch import ARCHES
from linkmodel.formats.elf.abi import ELF_MAGIC, ET, PT
from linkmodel.formats.elf.elf_class import EI_CLASS, EI_DATA, ELF32, ELF64
from linkmodel.formats.elf.machines import MACHINE_NAMES
from linkmodel.formats.elf.records import ELFDATA2LSB, Header
from linkspec.sandbox.confinement import Confinement
from linkspec.sandbox.errors import ConfinementError
from linkspec.sandbox.files import opened
from linkspec.sandbox.limits import Limits
from linkspec.sandbox.sandbox import open_sandbox
from linkspec.sandbox.view import View
from linkspec.toolchain.host import HOST_ARCH

_LONGEST_PATH = 4096
_I386_EXIT = bytes.fromhex("b801000000 31db cd80 0f0b")
"""mov $1, %eax; xor %ebx, %ebx; int $0x80; ud2"""


class _Executable(NamedTuple):
    machine: int
    word_size: int
    is_little_endian: bool
    interpreter: str

    def is_for(self, name: str) -> bool:
        arch = ARCHES[name]
        is_same = (self.machine, self.word_size) == (arch.machine, arch.word_size)
        return is_same and self.is_little_endian


def is_32_bit(path: Path) -> bool:
    """Whether it is an i386 program on an x86-64 host."""
    found = _read_executable(path)
    return bool(found and found.is_for("i386") and HOST_ARCH == "x86_64")


def require_startable(confinement: Confinement, path: Path, view: View) -> None:
    """Raise ConfinementError, with the cause, if a valid program could not start in a sandbox.

    `view` is what the program sees in addition to the base view."""
    if not (found := _read_executable(path)):
        return
    if is_32_bit(path):
        if failure := confinement.once("32-bit", lambda: _try_32_bit(confinement)):
            raise ConfinementError(
                f"its file {path.name} is a 32-bit program, and this machine's kernel or container "
                f"does not run those: a test program {failure}"
            )
    elif not found.is_for(HOST_ARCH):
        raise ConfinementError(
            f"its file {path.name} is a program for {8 * found.word_size}-bit "
            f"{MACHINE_NAMES[found.machine]}, and this machine is {HOST_ARCH}. "
            "Grade it on such a machine, or build it from source with `build.command`"
        )
    if found.interpreter and not _is_visible(confinement, found.interpreter, view):
        remedy = "Install it or add it to `helpers`"
        if found.interpreter == ARCHES["i386"].interpreter:
            remedy = "Install the 32-bit C library (Debian package: libc6-i386)"
        raise ConfinementError(
            f"its file {path.name} needs the ELF interpreter {found.interpreter!r}, which a "
            f"submission cannot see here. {remedy}, or ask for a static program"
        )


def _is_visible(confinement: Confinement, name: str, extra: View) -> bool:
    if not (os.path.isabs(name) and os.path.isfile(name)):
        return False
    if confinement.mechanism == "none":
        return True
    view, real = confinement.whole_view(extra), Path(name).resolve()
    return real in view.files or any(real.is_relative_to(folder) for folder in view.folders)


def _read_executable(path: Path) -> _Executable | None:
    """Read an executable's headers. Return None if it is no executable, or is damaged."""
    size = path.stat().st_size
    with opened(path.resolve()) as file:
        start = os.pread(file, ELF64.ehdr.size, 0)
        if len(start) < ELF64.ehdr.size or not start.startswith(ELF_MAGIC):
            return None
        elf = {ELF32.number: ELF32, ELF64.number: ELF64}.get(start[EI_CLASS])
        order = {1: "<", 2: ">"}.get(start[EI_DATA])
        if not (elf and order):
            return None
        # The model's own readers refuse big-endian files.
        header = Header._make(struct.unpack_from(order + elf.ehdr.format[1:], start))
        table_size = header.phnum * elf.phdr.size
        if (
            header.type not in (ET.EXEC, ET.DYN)
            or header.machine not in MACHINE_NAMES  # Any other value is taken for damage.
            or header.phentsize != elf.phdr.size
            or not 0 < table_size <= size - header.phoff
        ):
            return None
        table, interpreter = os.pread(file, table_size, header.phoff), b""
        for row in struct.iter_unpack(order + elf.phdr.format[1:], table):
            kind, offset, length = (row[n] for n in ((0, 1, 4) if elf is ELF32 else (0, 2, 5)))
            if kind in (PT.LOAD, PT.INTERP) and length and offset + length > size:
                return None
            if kind == PT.INTERP:
                interpreter = os.pread(file, min(length, _LONGEST_PATH), offset)
                if not interpreter.endswith(b"\0"):
                    return None
    name = os.fsdecode(interpreter.partition(b"\0")[0])
    return _Executable(header.machine, elf.addr.size, start[EI_DATA] == ELFDATA2LSB, name)


def _try_32_bit(confinement: Confinement) -> str:
    """Run a minimal 32-bit program in a sandbox. Return how it failed, or "" if it worked."""
    with open_sandbox(confinement.plain_config(), ["./probe"], Limits(seconds=60)) as sandbox:
        with opened("probe", sandbox.folder, os.O_WRONLY | os.O_CREAT) as file:
            os.write(file, _smallest_i386_program())
            os.fchmod(file, 0o755)
        ran = sandbox.run()
    if ran.machine_fault:
        raise ConfinementError(f"a 32-bit test program {ran.machine_fault}")
    return "" if ran.status == 0 else ran.ending


def _smallest_i386_program() -> bytes:
    base, code_at = 0x0804_8000, ELF32.ehdr.size + ELF32.phdr.size
    size, read_and_execute = code_at + len(_I386_EXIT), 5
    header = Header._make((b"", *[0] * (len(Header._fields) - 1)))._replace(
        ident=ELF_MAGIC + bytes((ELF32.number, ELFDATA2LSB, 1)),
        type=ET.EXEC,
        machine=ARCHES["i386"].machine,
        version=1,
        entry=base + code_at,
        phoff=ELF32.ehdr.size,
        ehsize=ELF32.ehdr.size,
        phentsize=ELF32.phdr.size,
        phnum=1,
    )
    segment = ELF32.phdr.pack(PT.LOAD, read_and_execute, 0, base, base, size, size, 0x1000)
    return ELF32.ehdr.pack(*header) + segment + _I386_EXIT
