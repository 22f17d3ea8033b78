"""Compiling a spec's sources for a system that is not the host's."""

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from linkspec.spec.format import Spec
from linkspec.spec.names import object_name, stage_names, suffix
from linkspec.toolchain.build import PINNED_FLAGS, Compilation, _lay_sources
from linkspec.toolchain.compiler import _ENVIRONMENT, Compiler, _stamp, run_compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.object_cache import compile_cached
from linkspec.toolchain.store import digest


def cross_compiler(cc: str, clang_target: str, cpu: str, package: str) -> Compiler:
    """clang is told the target. gcc must have been built for it, which a control link shows."""
    try:
        name, *options = [cc] if os.path.isfile(cc) else shlex.split(cc)
    except ValueError:
        raise BuildError(f"the compiler `{cc}` is not a command") from None
    if (program := shutil.which(name)) is None:
        raise MissingTool(name, package)
    argv = (os.path.abspath(program), *options)

    def ask(question: str) -> str:
        done = run_compiler([*argv, question], Path("/"))
        if done.status != 0 or not done.stdout.strip():
            raise BuildError(f"`{cc} {question}` {done.ending}; is it gcc or clang?\n{done.text}")
        return done.stdout.decode(errors="replace").strip()

    version = ask("--version")
    is_clang = "clang" in version
    argv += (f"--target={clang_target}",) * is_clang
    parts = () if is_clang else ("cc1", "cc1plus", "as")
    found = {part: shutil.which(ask(f"-print-prog-name={part}")) for part in parts}
    stamps = [_stamp(path) for path in (program, *found.values()) if path]
    identity = digest(argv, version, stamps, [os.environ.get(v) for v in _ENVIRONMENT])
    has_cxx = is_clang or found["cc1plus"] is not None
    return Compiler(argv, cpu, version.splitlines()[0], identity, has_cxx)


def compile_sources(
    spec: Spec, folder: Path, compiler: Compiler, flags: Sequence[str], cxx_package: str
) -> list[Compilation]:
    """It lays the sources out too. `flags` come before the spec's own."""
    if not compiler.has_cxx and any(suffix(name) == ".cc" for name in spec.sources):
        raise MissingTool("the C++ compiler", cxx_package)
    files = _lay_sources(spec, folder)
    beside = {name: data for name, data in files.items() if not object_name(name)}
    compilations = []
    for made, source in spec.objects.items():
        own = (*PINNED_FLAGS, *flags, *spec.cflags, *spec.sources[source].cflags)
        compilation = Compilation(source, made, (*compiler.argv, *own, "-c", source, "-o", made))
        stages = sorted(spec.stated_files.intersection(stage_names(source)) - {*files, *spec.steps})
        for command in (compilation.command, *map(compilation.stage_command, stages)):
            compile_cached(compiler, command, folder, beside | {source: files[source]})
        compilations.append(compilation)
    return compilations
