"""Prepares the folder in which a spec's links are made: writes its sources and compiles them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from linkmodel.arch import ARCHES
from linkmodel.link.options.command import Output
from linkspec.shipped import CORPUS
from linkspec.spec.format import Spec
from linkspec.spec.names import (
    CPU_HEADER,
    CXX_SUFFIXES,
    START_OBJECT,
    object_name,
    stage_names,
    suffix,
)
from linkspec.toolchain.compiler import Compiler, compiler_that_takes, find_compiler, run_compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.files import write_file
from linkspec.toolchain.host import HOST_ARCH, gnu_package
from linkspec.toolchain.lto_steps import lto_compiler, lto_step, with_lto
from linkspec.toolchain.object_cache import Job, compile_cached
from linkspec.toolchain.steps import Step, make_step
from linkspec.toolchain.usage import Usage, step_usage


@dataclass(frozen=True)
class Compilation:
    source: str
    object: str
    command: tuple[str, ...]
    """The compiler's command, to be run in the build folder."""
    original: Path | None = None
    """For one of linkspec's own sources, the file of which `source` is a copy."""

    def stage_command(self, stage: str) -> tuple[str, ...]:
        """Return the command that stops at an intermediate file, one of `stage_names(source)`."""
        stop = "-S" if suffix(stage) == ".s" and suffix(self.source) != ".S" else "-E"
        return (*self.command[:-4], stop, self.source, "-o", stage)


@dataclass(frozen=True)
class Build:
    folder: Path
    compilations: tuple[Compilation, ...]
    """The start-up object comes first, if a step uses it."""
    steps: tuple[Step, ...]
    own_files: frozenset[str]
    """The spec's sources, objects and outputs, but not the runtime's files."""
    cpu: str


def prepare(spec: Spec, folder: Path, compiler: Compiler, *, names_cpu: bool = True) -> Build:
    """Write and compile a spec's sources, and work out its commands. Nothing is linked yet.

    With `names_cpu`, a link for another CPU than the host's gets `-m`. Raises MissingTool or
    BuildError."""
    compiler = compiler_for(spec, compiler)
    if spec.lto:
        spec = with_lto(spec)
    files = lay_sources(spec, folder, compiler, gnu_package("g++", compiler.arch))
    usage = step_usage(spec, folder)
    steps = tuple(
        make_step(spec, output, used, compiler, names_cpu=names_cpu)
        for output, used in usage.items()
    )
    if spec.lto:
        flags = (*_without_cet(compiler), *spec.cflags)
        steps = tuple(lto_step(step, compiler, flags, folder) for step in steps)
    runtime, compilations = CORPUS / "runtime" / compiler.arch_name, []
    if any(START_OBJECT in step.arguments for step in steps):
        compilations.append(compile_runtime(runtime / "start.s", folder, compiler))
    if CPU_HEADER not in files and any(CPU_HEADER.encode() in data for data in files.values()):
        files[CPU_HEADER] = (runtime / "cpu.h").read_bytes()
        (folder / CPU_HEADER).write_bytes(files[CPU_HEADER])
    compilations += compile_sources(spec, folder, compiler, files, partial(_pic_flags, usage))
    return Build(folder, tuple(compilations), steps, spec.own_files, compiler.arch_name)


def compiler_for(spec: Spec, compiler: Compiler) -> Compiler:
    """Return the compiler that a spec is built with. It may need another than the user's."""
    if spec.loader == "musl" and compiler.arch_name != HOST_ARCH:
        raise MissingTool(f"musl for {compiler.arch_name}", "musl, on a machine with that CPU")
    if (spec.loader, spec.runtime) == ("musl", "libc"):
        compiler = _musl_compiler(compiler.arch_name)
    if spec.needs_cflags:
        compiler = compiler_that_takes(spec.needs_cflags, compiler)
    return lto_compiler(spec.lto, compiler) if spec.lto else compiler


def pinned_flags(compiler: Compiler) -> tuple[str, ...]:
    """Return flags that override the defaults in which compilers and distributions differ."""
    return ("-O0", "-fno-common", "-fno-stack-protector", *_without_cet(compiler))


@cache
def _without_cet(compiler: Compiler) -> tuple[str, ...]:
    """Return the flag that turns off x86 control-flow protection, if it is on by default."""
    macros = run_compiler([*compiler.argv, "-E", "-dM", "-xc", os.devnull], Path("/")).stdout
    return ("-fcf-protection=none",) if b"#define __CET__ " in macros else ()


@cache
def _musl_compiler(arch_name: str) -> Compiler:
    return find_compiler("musl-gcc", ARCHES[arch_name])


def lay_sources(spec: Spec, folder: Path, compiler: Compiler, cxx_package: str) -> dict[str, bytes]:
    """Write the sources into the folder, and return them. Raises MissingTool or BuildError."""
    if not compiler.has_cxx and any(suffix(name) in CXX_SUFFIXES for name in spec.objects.values()):
        raise MissingTool("the C++ compiler (g++, cc1plus)", cxx_package)
    try:
        files = {name: source.content() for name, source in spec.sources.items()}
    except OSError as error:
        raise BuildError(f"cannot read {error.filename}: {error.strerror}") from None
    for subfolder in {os.path.dirname(name) for name in (*files, *spec.steps)}:
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        write_file(f"{folder}/{name}", data)
    return files


def compile_sources(
    spec: Spec,
    folder: Path,
    compiler: Compiler,
    files: Mapping[str, bytes],
    flags_for: Callable[[str], Sequence[str]] = lambda made: (),
) -> list[Compilation]:
    """Compile each source. `files` has the contents of the folder.

    `flags_for` gives further flags for an object, which come before the spec's own."""
    beside = {name: data for name, data in files.items() if not object_name(name)}
    compilations, jobs, stated = [], [], spec.stated_files - spec.own_files
    for made, source in spec.objects.items():
        own = (*spec.needs_cflags, *spec.cflags, *spec.sources[source].cflags)
        flags = (*pinned_flags(compiler), *flags_for(made), *own)
        compilation = Compilation(source, made, (*compiler.argv, *flags, "-c", source, "-o", made))
        stages = sorted(stated.intersection(stage_names(source)))
        for command in (compilation.command, *map(compilation.stage_command, stages)):
            jobs.append(Job(command, beside | {source: files[source]}))
        compilations.append(compilation)
    compile_cached(compiler, jobs, folder)
    return compilations


def compile_runtime(path: Path, folder: Path, compiler: Compiler, *flags: str) -> Compilation:
    """Copy one of linkspec's own sources into the folder, under a prefix, and compile it."""
    source, made, text = f"linkspec-{path.name}", f"linkspec-{path.stem}.o", path.read_bytes()
    write_file(f"{folder}/{source}", text)
    command = (*compiler.argv, *flags, "-c", source, "-o", made)
    compile_cached(compiler, [Job(command, {source: text})], folder)
    return Compilation(source, made, command, path)


def _pic_flags(usage: Mapping[str, Usage], made: str) -> list[str]:
    outputs = {u.command.output for u in usage.values() if u.command and made in u.objects}
    if Output.SHARED in outputs:
        return ["-fPIC"]
    return ["-fPIE" if Output.PIE in outputs else "-fno-pic"]
