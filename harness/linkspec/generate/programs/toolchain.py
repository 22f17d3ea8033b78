"""What a compiler and its libraries support. All of it is found by asking the compiler."""

import os
import tempfile
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from linkspec.generate.conditions import Properties
from linkspec.toolchain.compiler import Compiler, run_compiler
from linkspec.toolchain.driver import Runtime, driver_runtime, link_command_in
from linkspec.toolchain.errors import BuildError, MissingTool


@cache
def toolchain_properties(compiler: Compiler) -> Properties:
    found = {compiler.arch_name, compiler.family}
    if has_libc(compiler, "-pie"):
        found.add("libc")
    if compiler.has_cxx and has_libc(compiler, "-pie", cxx=True):
        found.add("c++")
    return Properties(found)


@cache
def has_libc(compiler: Compiler, mode: str, cxx: bool = False) -> bool:
    """`mode` is the driver's option for a kind of output, such as `-static-pie`."""
    try:
        driver_runtime(compiler, mode, cxx=cxx)
    except (BuildError, MissingTool):
        return False
    return True


@cache
def compiler_takes(compiler: Compiler, flags: str, has_runtime: bool) -> bool:
    """Whether it compiles a trivial program with the flags, and links it if they need a library."""
    with tempfile.TemporaryDirectory(prefix="linkspec-") as folder:
        Path(folder, "main.c").write_text("int main(void) { return 0; }\n")
        command = [*compiler.argv, *flags.split(), "main.c", *([] if has_runtime else ["-c"])]
        return run_compiler(command, Path(folder)).status == 0


@cache
def runtime_for(compiler: Compiler, flags: str, mode: str, cxx: bool) -> Runtime:
    """What the driver adds to a link because of flags such as `-fsanitize=address`."""
    arguments = [mode, *(["--driver-mode=g++"] if cxx and compiler.family == "clang" else [])]
    plain, flagged = (_link_command(compiler, *arguments, *more) for more in ([], flags.split()))
    inputs = flagged.index(os.devnull)
    before: list[str] = []
    after: list[str] = []
    for change, _, _, start, stop in SequenceMatcher(None, plain, flagged).get_opcodes():
        if change == "insert":
            (before if start < inputs else after).extend(flagged[start:stop])
    return Runtime(tuple(before), tuple(after))


def _link_command(compiler: Compiler, *arguments: str) -> list[str]:
    shown = run_compiler([*compiler.argv, "-###", *arguments, os.devnull], Path("/")).stderr
    return [word for word in link_command_in(shown) if not word.startswith("-plugin-opt")]
