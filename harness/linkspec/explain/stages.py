"""Shows how each source becomes an object, by running the compiler one stage at a time."""

import shutil
import tempfile
from pathlib import Path

from linkspec.explain.layout import Lines, command, counted, indented, paragraph, quoted, shortened
from linkspec.spec.names import CPU_HEADER, CXX_SUFFIXES, suffix
from linkspec.toolchain.build import Build, Compilation
from linkspec.toolchain.compiler import run_compiler

PREPROCESS, COMPILE, ASSEMBLE = ("preprocess", "-E"), ("compile", "-S"), ("assemble", "-c")
_UNUSED_FLAG = "[-Wunused-command-line-argument]"
STAGES = {
    ".c": ((PREPROCESS, ".i"), (COMPILE, ".s"), (ASSEMBLE, ".o")),
    **dict.fromkeys(CXX_SUFFIXES, ((PREPROCESS, ".ii"), (COMPILE, ".s"), (ASSEMBLE, ".o"))),
    ".S": ((PREPROCESS, ".s"), (ASSEMBLE, ".o")),
    ".s": ((ASSEMBLE, ".o"),),
}


def tell_stages(build: Build) -> Lines:
    yield from paragraph(
        "Each source becomes an object on its own. The preprocessor pastes in headers and expands "
        "macros, the compiler writes assembly, and the assembler turns that into bytes. "
        "`-c` alone does all of this in one command."
    )
    # The intermediate files are kept out of the build folder.
    with tempfile.TemporaryDirectory(dir=build.folder.parent) as temporary:
        folder = Path(temporary)
        outputs = {name for step in build.steps for name in (step.output, *step.by_products)}
        for name in (build.own_files | {CPU_HEADER}) - outputs:
            if (build.folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(build.folder / name, folder / name)
        for compilation in build.compilations:
            if compilation.source in build.own_files:
                yield from _tell_source(compilation, folder, build.own_files)
    if runtime := [compilation for compilation in build.compilations if compilation.original]:
        yield from (*paragraph("The start-up code comes with linkspec:"), "")
    for compilation in runtime:  # The build has a copy of the source, but the reader may not.
        original = str(compilation.original)
        yield from command([*compilation.command[:-3], original, "-o", compilation.object])


def _tell_source(compilation: Compilation, folder: Path, own_files: frozenset[str]) -> Lines:
    source, compiler = compilation.source, compilation.command[:-4]
    text = (folder / source).read_text("utf-8-sig", errors="replace")
    yield from ("", source, *indented(shortened([f"| {n}" for n in text.splitlines()], 30)), "")
    for (stage, option), ending in STAGES[suffix(source)]:
        made = compilation.object.removesuffix(".o") + ending
        if ending != ".o" and made in own_files:  # It would be written over a source.
            made = compilation.source + ending
        argv = (*compiler, option, source, "-o", made)
        done = run_compiler(argv, folder)
        yield from command(argv)
        # clang remarks on each flag that one stage alone has no use for.
        said = (line for line in done.text.splitlines() if _UNUSED_FLAG not in line)
        yield from indented(quoted("\n".join(said), 12), 2)
        if done.status != 0 or not (folder / made).is_file():
            yield f"      {stage}: with these flags it cannot be done as a stage of its own"
            return
        data = (folder / made).read_bytes()
        size = counted(len(data), "byte") if ending == ".o" else counted(data.count(b"\n"), "line")
        yield f"      {stage}: {made} has {size}"
        source = made
