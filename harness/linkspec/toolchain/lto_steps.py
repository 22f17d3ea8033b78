"""Implements a spec's `lto` key: chooses the compiler, and adds its options to each command."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch import ARCHES
from linkspec.spec.format import Spec
from linkspec.toolchain.compiler import Compiler, find_compiler, run_compiler
from linkspec.toolchain.driver import link_command_in
from linkspec.toolchain.errors import MissingTool
from linkspec.toolchain.lto.gcc_wrapper import WRAPPER, write_wrapper
from linkspec.toolchain.lto.records import llvm_options
from linkspec.toolchain.steps import Step

# Without optimisation a compiler keeps what it has been told that it may drop.
_FLAGS = {"gcc": ("-O1", "-flto"), "clang": ("-O1", "-flto"), "clang-thin": ("-O1", "-flto=thin")}


class _Plugin(NamedTuple):
    path: str
    """The linker plugin's path. Empty if it is not installed; lld needs none."""
    wrapper: str
    """The path of gcc's `lto-wrapper`. Empty for clang."""


def with_lto(spec: Spec) -> Spec:
    """Return the spec with LTO flags added."""
    assert spec.lto
    return spec.model_copy(update={"cflags": (*_FLAGS[spec.lto], *spec.cflags)})


def lto_compiler(lto: str, chosen: Compiler) -> Compiler:
    """Return a compiler of the family that a spec's `lto` names."""
    family = lto.partition("-")[0]
    return chosen if chosen.family == family else _default_compiler(family, chosen.arch_name)


@cache
def _default_compiler(family: str, arch_name: str) -> Compiler:
    compiler = find_compiler(family, ARCHES[arch_name])
    if compiler.family != family:
        raise MissingTool(f"{family} for {arch_name}", family)
    return compiler


@cache
def _plugin_of(compiler: Compiler) -> _Plugin:
    shown = run_compiler([*compiler.argv, "-###", "-flto", os.devnull], Path("/")).stderr
    words = link_command_in(shown)
    path = next((word for previous, word in pairwise(words) if previous == "-plugin"), "")
    wrapper = next((word.partition("=")[2] for word in words if word.endswith(WRAPPER)), "")
    if compiler.family == "gcc" and not (path and wrapper):
        raise MissingTool("gcc's LTO plugin", "gcc")
    return _Plugin(path if os.path.exists(path) else "", wrapper)


def lto_step(step: Step, compiler: Compiler, cflags: Sequence[str], folder: Path) -> Step:
    """Add the plugin's options to a step. Its records get names that start with the output's."""
    plugin, prefix = _plugin_of(compiler), f"./{step.output}.lto."
    if step.is_archive:
        return replace(step, plugin=plugin.path)
    words = ["-plugin", plugin.path] if plugin.path else []
    # A driver always passes `-m`, and some linkers cannot infer it from IR objects.
    if "-m" not in step.arguments:
        words += ["-m", compiler.arch.emulation]
    if plugin.wrapper:
        # gcc's driver would have set these. Each option is quoted within the value.
        options = " ".join(f"'{word}'" for word in (*compiler.argv[1:], *cflags))
        variables = f"COLLECT_GCC={compiler.argv[0]}", f"COLLECT_GCC_OPTIONS={options}"
        setup, resolutions = f"export {shlex.join(variables)}\n", f"{prefix}res"
        write_wrapper(f"{folder}/{prefix}{WRAPPER}", prefix, plugin.wrapper, resolutions, setup)
        words += [f"-plugin-opt={prefix}{WRAPPER}", f"-plugin-opt=-fresolution={resolutions}"]
    else:
        words += llvm_options(prefix)
    return replace(step, arguments=(*words, *step.arguments), lto_prefix=prefix)
