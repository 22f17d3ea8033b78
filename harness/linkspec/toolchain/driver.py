"""Finds the arguments that the compiler driver would add to a link, for `runtime: libc`.

The driver is run with `-###`, which prints its commands and runs none. Distributions patch it to
add options of their own, such as `--as-needed` or `-z now`, with which one spec would mean
different things on different machines. So of the arguments before the inputs, only those that the C
library needs are kept.
"""

import json
import os
import shlex
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkspec.toolchain import store
from linkspec.toolchain.compiler import Compiler, run_compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.host import HOST_ARCH, arch_of_file, gnu_package

_INPUTS = "/dev/null"
"""A placeholder for the spec's own arguments in the driver's command."""
_NEEDED_OPTIONS = ("--eh-frame-hdr", "--no-dynamic-linker")
_SYSROOT = "--sysroot="
_PACKAGES = {"stdc++": "g++", "gcc": "gcc", "gcc_s": "gcc", "gcc_eh": "gcc"}


class Runtime(NamedTuple):
    """The arguments that go before and after a spec's own."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


def driver_runtime(compiler: Compiler, mode: str, *, cxx: bool) -> Runtime:
    """Ask the driver. `mode` is `-no-pie`, `-pie`, `-static`, `-static-pie` or `-shared`."""
    libraries = ("-lstdc++", "-lm", "-shared-libgcc") if cxx else ()
    command = [*compiler.argv, "-###", mode, _INPUTS, *libraries]
    key = store.digest("driver runtime", compiler.identity, command)
    if entry := store.fetch(key):
        runtime = Runtime(*map(tuple, json.loads(entry)))
        if _missing(runtime, mode, compiler.arch) is None:
            return runtime
    done = run_compiler(command, Path("/"))
    words = link_command_in(done.stderr)
    if done.status != 0 or _INPUTS not in words:
        raise BuildError(f"`{shlex.join(command)}` shows no link command\n{done.text}")
    runtime = _needed_words(words[1:], mode, cxx=cxx)
    if missing := _missing(runtime, mode, compiler.arch):
        raise missing
    store.keep(key, json.dumps(runtime).encode())
    return runtime


def link_command_in(listing: bytes) -> list[str]:
    """Return the last of the commands that a driver printed for `-###`, which is the link."""
    lines = [line for line in os.fsdecode(listing).splitlines() if line.startswith(" ")]
    return shlex.split(lines[-1]) if lines else []


def _needed_words(words: list[str], mode: str, *, cxx: bool) -> Runtime:
    split = words.index(_INPUTS)
    before, folders = [], []
    for previous, word in pairwise(["", *words[:split]]):
        if word.endswith(".o") and not word.startswith("-"):
            before.append(_tidy(word))
        elif word in _NEEDED_OPTIONS:
            before.append(word)
        elif word.startswith(_SYSROOT):
            # The script libc.so names its files by absolute paths within the sysroot.
            if (root := os.path.realpath(word.removeprefix(_SYSROOT) or "/")) != "/":
                before.append(_SYSROOT + root)
        elif previous == "-L" or (word.startswith("-L") and word != "-L"):
            folders.append("-L" + os.path.realpath(word.removeprefix("-L")))
    if mode == "-static-pie":
        # musl-gcc does not know this mode, though musl has the start file that relocates itself.
        before = [word.replace("/Scrt1.o", "/rcrt1.o") for word in before]
        before = list(dict.fromkeys(["--no-dynamic-linker", *before]))
    after = words[split + 1 :]
    if "-rpath" in after and (not cxx or mode.startswith("-static")):
        # conda's gcc adds the folder of its libstdc++. A static PIE with a run path cannot start.
        at = after.index("-rpath")
        del after[at : at + 2]
    # The system's folders come after the spec's own, as they do after a user's.
    return Runtime(tuple(before), (*dict.fromkeys(folders), *map(_tidy, after)))


def _tidy(word: str) -> str:
    folder, name = os.path.split(word)
    return os.path.join(os.path.realpath(folder), name) if os.path.isabs(word) else word


def _missing(runtime: Runtime, mode: str, arch: Arch) -> MissingTool | None:
    """Find a file that the driver names, but that is not installed or is for another CPU."""
    folders = [word[2:] for word in runtime.after if word.startswith("-L")]
    suffixes = (".a",) if mode.startswith("-static") else (".so", ".a")
    for word in (*runtime.before, *runtime.after):
        if word.startswith("-l"):
            names = [f"lib{word[2:]}{suffix}" for suffix in suffixes]
            if not any(Path(folder, name).exists() for folder in folders for name in names):
                return MissingTool(names[0], _package(word[2:], arch))
        elif not word.startswith("-") and not (os.path.isabs(word) and os.path.exists(word)):
            return MissingTool(word, _package("c", arch))
        elif word.endswith(".o") and arch_of_file(word) is not arch:
            return MissingTool(f"a C library for {arch.name}")
    return None


def _package(library: str, arch: Arch) -> str:
    if library in _PACKAGES:
        return gnu_package(_PACKAGES[library], arch)
    if arch.name == HOST_ARCH:
        return "libc6-dev"
    return f"the libc6-dev that {gnu_package('gcc', arch)} recommends"
