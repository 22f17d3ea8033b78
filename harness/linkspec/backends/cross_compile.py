"""Compiling a spec's sources for a system that is not the host's."""

from collections.abc import Sequence
from pathlib import Path

from linkspec.spec.format import Spec
from linkspec.spec.names import object_name, stage_names, suffix
from linkspec.toolchain.build import PINNED_FLAGS, Compilation, lay_sources
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.errors import MissingTool
from linkspec.toolchain.object_cache import compile_cached


def compile_sources(
    spec: Spec, folder: Path, compiler: Compiler, flags: Sequence[str], cxx_package: str
) -> list[Compilation]:
    """It lays the sources out too. `flags` come before the spec's own."""
    if not compiler.has_cxx and any(suffix(name) == ".cc" for name in spec.sources):
        raise MissingTool("the C++ compiler", cxx_package)
    files = lay_sources(spec, folder)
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
