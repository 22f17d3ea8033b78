"""The host's CPU, and the names and paths of tools on this machine."""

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
_HEADER = 20  # Up to the end of e_machine, which has the same offset in ELF32 and ELF64.
_CLASS, _MACHINE = 4, slice(18, _HEADER)


def arch_of_file(path: str) -> Arch | None:
    """Return the CPU that a file's ELF header names."""
    with open(path, "rb") as file:
        header = file.read(_HEADER).ljust(_HEADER, b"\0")
    said = int.from_bytes(header[_MACHINE], "little"), 4 * header[_CLASS]
    return next((arch for arch in ARCHES.values() if (arch.machine, arch.word_size) == said), None)


# Look at Python's own executable, since a 64-bit kernel may run a 32-bit system.
_HOST = arch_of_file("/proc/self/exe" if sys.platform == "linux" else sys.executable)
HOST_ARCH = _HOST.name if _HOST else platform.machine()


def find_arch(name: str) -> Arch:
    """Look up a CPU by the name that the user gave. Raises BuildError."""
    if name not in ARCHES:
        raise BuildError(f"the CPU must be one of {', '.join(ARCHES)}, not {name}")
    return ARCHES[name]


def gnu_tool(name: str, arch: Arch) -> str:
    """Return the name of a GNU tool, such as `gcc` or `ld`, for this CPU."""
    return name if arch.name == HOST_ARCH else f"{arch.triple}-{name}"


def gnu_package(name: str, arch: Arch) -> str:
    """Return the name of the Debian package `gcc`, `g++` or `binutils` for this CPU."""
    return name if arch.name == HOST_ARCH else f"{name}-{arch.triple.replace('_', '-')}"


def find_llvm_tool(name: str) -> str | None:
    """Find an LLVM tool, or else its newest version as `name-19` or in /usr/lib/llvm-19/bin."""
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
    """Shorten a program's path to its name if PATH finds it, so that a command is portable."""
    name = os.path.basename(program)
    found, own = shutil.which(name), os.path.join(sysconfig.get_path("scripts"), name)
    # Its virtual environment may not be on PATH.
    if program in _OWN_SCRIPTS and os.path.exists(own):
        return name if found and os.path.samefile(found, own) else own
    return name if found == program else program


def as_operand(path: str | os.PathLike[str]) -> str:
    """Spell a path so that no command mistakes it for an option."""
    text = os.fspath(path)
    return f"./{text}" if text.startswith("-") else text
