"""Finds a compiler, and works out an identity for it that the object cache can rely on.

A name and a version are not enough. The driver only starts other programs, which can be upgraded
without it, and environment variables change what it does.
"""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Literal

from linkmodel.arch import ARCHES
from linkmodel.arch.table import Arch
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.host import HOST_ARCH, arch_of_file, gnu_package, gnu_tool
from linkspec.toolchain.process import Finished, in_c_locale, run_process
from linkspec.toolchain.store import digest

SECONDS = 120

_ENVIRONMENT = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH"),
    *("GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH", "CCC_OVERRIDE_OPTIONS", "REALGCC"),
)
_CLANG_VERSIONS = range(40, 18, -1)
_PARTS = ("cc1", "cc1plus", "as")
_PACKAGES = {"cc": "gcc", "c++": "g++", "clang++": "clang", "musl-gcc": "musl-tools"}


@dataclass(frozen=True)
class Compiler:
    argv: tuple[str, ...]
    arch_name: str
    version: str
    """The first line that `--version` prints."""
    identity: str
    has_cxx: bool

    @property
    def arch(self) -> Arch:
        return ARCHES[self.arch_name]

    @property
    def family(self) -> Literal["gcc", "clang"]:
        return "clang" if "clang" in self.version else "gcc"


def run_compiler(command: Sequence[str], folder: Path) -> Finished:
    # Debug information records $PWD. With this value it is the same in every build folder.
    env = in_c_locale() | {b"PWD": b"/proc/self/cwd"}
    env.setdefault(b"MALLOC_TOP_PAD_", b"4000000")  # glibc then grows the heap in fewer steps.
    return run_process(command, folder, seconds=SECONDS, env=env)


def find_compiler(cc: str, arch: Arch) -> Compiler:
    """Find the compiler `cc`, which is a name, a path or a quoted command.

    For another CPU than the host's, `gcc` means the cross compiler, or clang if there is none.
    Raises MissingTool or BuildError."""
    if arch.name not in ARCHES:
        raise BuildError(f"linkspec builds nothing for {arch.name}; it only audits its links")
    name, *options = _words(cc)
    if name == "gcc" and arch.name != HOST_ARCH:
        cross = gnu_tool(name, arch)
        name = "clang" if not shutil.which(cross) and shutil.which("clang") else cross
    argv: tuple[str, ...] = (_program(name, _package(Path(name).name)),)
    argv += (*arch.compiler_options, *options)
    version = _ask(cc, argv, "--version")
    is_clang = "clang" in version
    if is_clang and arch.name != HOST_ARCH and not any("-target" in word for word in options):
        argv += (f"--target={arch.triple}",)
    target = _ask(cc, argv, "-dumpmachine")
    parts = {p: shutil.which(_ask(cc, argv, f"-print-prog-name={p}")) for p in _PARTS}
    if not is_clang and not parts["as"]:
        raise MissingTool(gnu_tool("as", arch), gnu_package("binutils", arch))
    if (made := _arch_of_objects(argv)) is not arch:
        other = made.name if made else target
        wanted = f"a compiler for {arch.name} (`{cc}` is for {other})"
        raise MissingTool(wanted, gnu_package("gcc", arch))
    return _described(argv, arch.name, f"{version}\n{target}", parts)


@cache
def compiler_that_takes(flags: tuple[str, ...], chosen: Compiler) -> Compiler:
    """Return `chosen` if it accepts the flags, or else the newest clang that does, or else gcc."""
    names = (*(f"clang-{version}" for version in _CLANG_VERSIONS), "clang", "gcc")
    others = (find_compiler(name, chosen.arch) for name in filter(shutil.which, names))
    for compiler in chain([chosen], others):
        with tempfile.TemporaryDirectory(prefix="linkspec-") as scratch:
            command = [*compiler.argv, *flags, "-c", "-xc", os.devnull, "-o", "empty.o"]
            if run_compiler(command, Path(scratch)).status == 0:
                return compiler
    raise MissingTool(f"a compiler that takes {shlex.join(flags)}", "clang-22")


def cross_compiler(cc: str, clang_target: str, cpu: str, package: str) -> Compiler:
    """Find a compiler for another operating system than the host's.

    clang is given the target. gcc must have been built for it, which a control link later
    checks."""
    name, *options = _words(cc)
    argv = (_program(name, package), *options)
    version = _ask(cc, argv, "--version")
    if "clang" in version:
        return _described((*argv, f"--target={clang_target}"), cpu, version, {})
    parts = {p: shutil.which(_ask(cc, argv, f"-print-prog-name={p}")) for p in _PARTS}
    return _described(argv, cpu, version, parts)


def _words(cc: str) -> list[str]:
    try:
        words = [cc] if os.path.isfile(cc) else shlex.split(cc)
    except ValueError:
        words = []
    if not words:
        raise BuildError(f"the compiler `{cc}` is not a command; check its quotes")
    return words


def _program(name: str, package: str) -> str:
    if (program := shutil.which(name)) is None:
        raise MissingTool(name, package)
    return os.path.abspath(program)


def _ask(cc: str, argv: Sequence[str], question: str) -> str:
    done = run_compiler([*argv, question], Path("/"))
    if done.status != 0 or not done.stdout.strip():
        raise BuildError(f"`{cc} {question}` {done.ending}; is it gcc or clang?\n{done.text}")
    return done.stdout.decode(errors="replace").strip()


def _described(
    argv: tuple[str, ...], cpu: str, version: str, parts: Mapping[str, str | None]
) -> Compiler:
    programs = [*map(shutil.which, argv), *parts.values()]
    stamps = [_stamp(program) for program in programs if program]
    identity = digest(argv, version, stamps, [os.environ.get(v) for v in _ENVIRONMENT])
    has_cxx = "clang" in version or parts["cc1plus"] is not None
    return Compiler(argv, cpu, version.splitlines()[0], identity, has_cxx)


def _arch_of_objects(argv: Sequence[str]) -> Arch | None:
    """Find a compiler's CPU by assembling an empty file, since `-dumpmachine` ignores `-m32`."""
    with tempfile.TemporaryDirectory(prefix="linkspec-") as scratch:
        made = os.path.join(scratch, "empty.o")
        done = run_compiler([*argv, "-c", "-xassembler", os.devnull, "-o", made], Path(scratch))
        if done.status != 0 or not os.path.isfile(made):
            raise BuildError(f"`{shlex.join(argv)}` cannot assemble an empty file\n{done.text}")
        return arch_of_file(made)


def _stamp(program: str) -> tuple[str, int, int]:
    status = os.stat(program)
    return os.path.realpath(program), status.st_size, status.st_mtime_ns


def _package(name: str) -> str:
    if cross := re.fullmatch(r"(\w+-linux-gnu\w*)-(gcc|g\+\+)", name):
        return f"{cross[2]}-{cross[1].replace('_', '-')}"
    if re.fullmatch(r"(gcc|g\+\+|clang)(-\d+)?", name):
        return name
    return _PACKAGES.get(name, "")
