"""Which CPU this machine has, and what the tools for any other are called."""

import glob
import os
import platform
import re
import shutil
import sys
import sysconfig

from linkmodel.arch import ARCHES
from linkmodel.arch.table import Arch
from linkspec.toolchain.errors import BuildError

_OWN_SCRIPTS = ("linkspec", "ld.linkspec")
_HEADER = 20  # Up to the end of e_machine, which lies in one place in both classes of ELF.
_CLASS, _MACHINE = 4, slice(18, _HEADER)


def arch_of_file(path: str) -> Arch | None:
    """By its ELF header."""
    with open(path, "rb") as file:
        header = file.read(_HEADER).ljust(_HEADER, b"\0")
    said = int.from_bytes(header[_MACHINE], "little"), 4 * header[_CLASS]
    return next((arch for arch in ARCHES.values() if (arch.machine, arch.word_size) == said), None)


# Our own file tells, since a 64-bit kernel may run a system whose tools are all for 32 bits.
_HOST = arch_of_file("/proc/self/exe" if sys.platform == "linux" else sys.executable)
HOST_ARCH = _HOST.name if _HOST else platform.machine()


def find_arch(name: str) -> Arch:
    """Look up a CPU by the name that the user gave. Raises BuildError."""
    if name not in ARCHES:
        raise BuildError(f"the CPU must be one of {', '.join(ARCHES)}, not {name}")
    return ARCHES[name]


def gnu_tool(name: str, arch: Arch) -> str:
    """The `gcc` or `ld` that serves this CPU."""
    return name if arch.name == HOST_ARCH else f"{arch.triple}-{name}"


def gnu_package(name: str, arch: Arch) -> str:
    """The Debian package `gcc`, `g++` or `binutils` that serves this CPU."""
    return name if arch.name == HOST_ARCH else f"{name}-{arch.triple.replace('_', '-')}"


def find_llvm_tool(name: str) -> str | None:
    """Debian may have a tool only as `name-19`, or in /usr/lib/llvm-19/bin. The newest is taken."""
    if shutil.which(name):
        return name
    folders = map(glob.escape, filter(None, os.get_exec_path()))
    on_path = [path for folder in folders for path in glob.glob(f"{folder}/{name}-[0-9]*")]
    choices = [*map(os.path.basename, on_path), *glob.glob(f"/usr/lib/llvm-*/bin/{name}")]
    numbered = {
        choice: int(number[1])
        for choice in choices
        if (number := re.search(r"-(\d+)(/bin/[^/]+)?$", choice)) and shutil.which(choice)
    }
    return max(numbered, key=numbered.__getitem__, default=None)


def as_typed(program: str) -> str:
    """A program on PATH goes by its name, which also means something on another machine."""
    name = os.path.basename(program)
    found, own = shutil.which(name), os.path.join(sysconfig.get_path("scripts"), name)
    if program in _OWN_SCRIPTS and os.path.exists(own):  # Its environment need not be on PATH.
        return name if found and os.path.samefile(found, own) else own
    return name if found == program else program


def as_operand(path: str | os.PathLike[str]) -> str:
    """A relative path, spelled so that no command takes it for an option."""
    text = os.fspath(path)
    return f"./{text}" if text.startswith("-") else text
