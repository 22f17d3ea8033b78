"""The other ELF linkers on this machine, with which a faulty one can be compared."""

import glob
import os
import re
from contextlib import suppress

from linkmodel.arch.table import Arch
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.identity import ask_version
from linkspec.toolchain.linker import Linker, find_linker

_NAME = re.compile(r"ld\.(bfd|gold|lld|mold|wild)(-[\d.]+)?")


def other_linkers(linker: Linker, arch: Arch) -> list[Linker]:
    """List the other linkers on PATH, each program once."""
    folders = map(glob.escape, filter(None, os.get_exec_path()))
    names = {os.path.basename(path) for folder in folders for path in glob.glob(f"{folder}/ld.*")}
    seen, found = {(os.path.realpath(linker.words[0]), *linker.words[1:])}, []
    for name in sorted(filter(_NAME.fullmatch, {"ld.bfd", "ld.gold", *names})):
        with suppress(MissingTool, BuildError):
            other = find_linker(name, linker.seconds, arch)
            program = (os.path.realpath(other.words[0]),)
            if program not in seen and ask_version(other):
                seen.add(program)
                found.append(other)
    return found
