"""Compiling a Mach-O spec and making its link commands, without Apple's SDK."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from linkmodel.macho.abi import APPLE_NAMES
from linkmodel.macho.options import VALUES
from linkspec.backends.backend import CONTROL_SPEC
from linkspec.shipped import CORPUS
from linkspec.spec.format import Spec
from linkspec.spec.macho import MachOSpec
from linkspec.spec.names import ARCHIVE_OPTIONS
from linkspec.toolchain.build import Build, compile_sources, lay_sources
from linkspec.toolchain.compiler import Compiler, cross_compiler
from linkspec.toolchain.errors import BuildError
from linkspec.toolchain.host import find_llvm_tool
from linkspec.toolchain.steps import Step

SYSTEM_STUB = CORPUS / "runtime" / "macho" / "libSystem.tbd"
# These turn off the features that need the C++ runtime, the unwinder or the system's headers.
_FLAGS = (
    *("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"),
    *("-fno-unwind-tables", "-fno-asynchronous-unwind-tables", "-nostdlibinc"),
)
_PLATFORM = ("-platform_version", "macos", "11.0", "11.0")
_ABOUT_INPUTS = ("-e", "-u", "-L", "-order_file", "-exported", "-unexported")


def find_clang(cc: str, cpu: str) -> Compiler:
    """gcc cannot compile for Mach-O, so `--cc` is used only if it is a clang."""
    target = f"{APPLE_NAMES[cpu]}-apple-macos11"
    if cc != "gcc" and "clang" in (named := cross_compiler(cc, target, cpu, "clang")).version:
        return named
    return cross_compiler(find_llvm_tool("clang") or "clang", target, cpu, "clang")


def prepare(spec: Spec, folder: Path, compiler: Compiler) -> Build:
    files = lay_sources(spec, folder, compiler, "clang")
    compilations = compile_sources(spec, folder, compiler, files, lambda made: _FLAGS)
    if SYSTEM_STUB.name not in spec.sources:
        shutil.copyfile(SYSTEM_STUB, folder / SYSTEM_STUB.name)
    steps = tuple(_step(output, own, compiler.arch_name) for output, own in spec.steps.items())
    return Build(folder, tuple(compilations), steps, spec.own_files, compiler.arch_name)


def _step(output: str, own: tuple[str, ...], cpu: str) -> Step:
    if output.endswith(".a"):
        if set(own) & set(ARCHIVE_OPTIONS):
            raise BuildError(f"{output}: --thin and --no-index are only for ELF archives")
        return Step(output, True, own, own)
    options = ["-o", output]
    if "-arch" not in own:
        options += ("-arch", APPLE_NAMES[cpu])
    if _PLATFORM[0] not in own:
        options += _PLATFORM
    system = "-L." if "-lSystem" in own else SYSTEM_STUB.name
    after = () if system in own else (system,)
    return Step(output, False, (*options, *own, *after), own)


def control(like: Sequence[str]) -> MachOSpec:
    """A small sound link, with the same options and kinds of input as the link `like`."""
    options: list[str] = []
    link = {}
    words = list(reversed(like))
    while words:
        word = words.pop()
        values = [words.pop() for _ in range(min(VALUES.get(word, 0), len(words)))]
        if word.endswith(".a"):
            link["libcontrol.a"] = ["control-part.o"]
        elif word.endswith((".dylib", ".tbd")) and "-flat_namespace" not in like:
            link["libcontrol.dylib"] = ["-dylib", "control-part.o"]
        elif _is_plain_option(word):
            options += (word, *values)
    link["control"] = [*options, "control-main.o", *(link or ["control-part.o"])]
    return MachOSpec.model_validate({"format": "macho", "link": link, **CONTROL_SPEC})


def _is_plain_option(word: str) -> bool:
    """Whether an option still makes sense without the files and symbols of the original link."""
    names_a_library = word.startswith("-l") or "-l" in word[1:] or word.endswith("_library")
    is_about_inputs = word in _ABOUT_INPUTS or word.startswith(_ABOUT_INPUTS[2:])
    return word[:1] == "-" and not (names_a_library or is_about_inputs or word == "-force_load")
