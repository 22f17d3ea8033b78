"""Turns a spec's `link` steps into whole commands, by adding the runtime's arguments."""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from linkmodel.link.options.command import Command, Output
from linkspec.spec.format import Spec
from linkspec.spec.names import ARCHIVE_OPTIONS, CXX_SUFFIXES, START_OBJECT, suffix
from linkspec.toolchain.compiler import SECONDS, Compiler
from linkspec.toolchain.driver import Runtime, driver_runtime
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.host import HOST_ARCH
from linkspec.toolchain.process import run_process
from linkspec.toolchain.usage import Usage


@dataclass(frozen=True)
class Step:
    output: str
    is_archive: bool
    arguments: tuple[str, ...]
    """All the arguments of the linker, or the members of an archive."""
    own_arguments: tuple[str, ...]
    """The arguments as the spec wrote them."""
    by_products: tuple[str, ...] = field(default=(), kw_only=True)
    """The other files that the step writes."""
    plugin: str = field(default="", kw_only=True)
    """For an archive of LTO objects: the plugin with which `ar` reads their symbols."""
    lto_prefix: str = field(default="", kw_only=True)
    """For a link with LTO: the common prefix of the paths of its records."""


def make_step(
    spec: Spec, output: str, usage: Usage, compiler: Compiler, *, names_cpu: bool = True
) -> Step:
    own = spec.steps[output]
    if usage.command is None:
        if shutil.which("ar") is None:
            raise MissingTool("ar", "binutils")
        return Step(output, True, tuple(w for w in own if w not in ARCHIVE_OPTIONS), own)
    command = usage.command
    static = is_static(own)
    options = ["-o", output]
    if names_cpu and compiler.arch_name != HOST_ARCH and command.emulation is None:
        options += ["-m", compiler.arch.emulation]
    is_dynamic = command.output is Output.PIE or usage.uses_library or spec.runtime == "libc"
    has_chosen = command.interpreter is not None or command.no_interpreter
    if command.is_program and is_dynamic and not static and not has_chosen:
        options += ["-dynamic-linker", _interpreter(spec, compiler)]
    runtime = Runtime()
    if spec.runtime == "bare" and command.is_program:
        runtime = Runtime(before=(START_OBJECT,))
    elif spec.runtime == "libc" and command.output is not Output.RELOCATABLE:
        cxx = any(suffix(spec.objects[name]) in CXX_SUFFIXES for name in usage.objects)
        runtime = driver_runtime(compiler, driver_mode(command, static), cxx=cxx)
    return Step(output, False, (*options, *runtime.before, *own, *runtime.after), own)


def is_static(arguments: tuple[str, ...]) -> bool:
    switches = [w for w in arguments if w in ("-static", "--static", "-Bdynamic", "-dy")]
    return bool(switches) and switches[-1].endswith("-static")


def driver_mode(command: Command, static: bool) -> str:
    if command.output is Output.SHARED:
        return "-shared"
    if command.output is Output.PIE:
        return "-static-pie" if static else "-pie"
    return "-static" if static else "-no-pie"


def _interpreter(spec: Spec, compiler: Compiler) -> str:
    if spec.loader == "glibc":
        return compiler.arch.interpreter
    musl = f"/lib/ld-musl-{compiler.arch_name}.so.1"
    if not os.path.exists(musl):
        raise MissingTool(musl, "musl")
    return musl


def archive_command(step: Step) -> tuple[str, ...]:
    """Return the `ar` command. `q` allows two members of one name, and `D` omits dates."""
    index = "S" if "--no-index" in step.own_arguments else "s"
    thin = "T" if "--thin" in step.own_arguments else ""
    plugin = ("--plugin", step.plugin) if step.plugin else ()
    return ("ar", *plugin, f"qcD{index}{thin}", step.output, *step.arguments)


def make_archive(
    step: Step, folder: Path, command: Callable[[Step], Sequence[str]] = archive_command
) -> None:
    (folder / step.output).unlink(missing_ok=True)
    name, *arguments = command(step)
    program = os.path.abspath(shutil.which(name) or name)
    done = run_process([program, *arguments], folder, seconds=SECONDS)
    if done.status != 0:
        raise BuildError(f"{step.output} cannot be made: {name} {done.ending}\n{done.text}")
