"""Makes a case of plain source files, to explain the program that `gcc a.c b.c` would build.

The sources and their headers are copied into a build folder, so the user's files are only read.
"""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from pydantic import TypeAdapter, ValidationError

from linkmodel.formats.elf.abi import SHF, STT
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkmodel.link.variance.dialect import pinned
from linkspec.backends.elf.backend import BACKEND, ElfExamination
from linkspec.explain.elf.resolution import own_targets
from linkspec.explain.elf.running import launch_of
from linkspec.explain.layout import command, paragraph
from linkspec.explain.story import tell_story
from linkspec.report.result import Result
from linkspec.results import Code, Verdict
from linkspec.run.emulator.emulate import emulate
from linkspec.run.loader.start import under_either_loader
from linkspec.spec.consistency import inconsistencies
from linkspec.spec.format import Run, Source, Spec
from linkspec.spec.names import (
    BUILT_SUFFIXES,
    CXX_SUFFIXES,
    HEADER_SUFFIXES,
    MAX_FILE_SIZE,
    SOURCE_SUFFIXES,
    FileName,
    suffix,
)
from linkspec.toolchain.build import pinned_flags
from linkspec.toolchain.compiler import Compiler, run_compiler
from linkspec.toolchain.driver import driver_runtime
from linkspec.toolchain.errors import BuildError
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.object_cache import prerequisites
from linkspec.toolchain.steps import driver_mode, is_static
from linkspec.toolchain.usage import own_command

_PATH_OPTIONS = ("-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros")
_CHOOSES_OUTPUT = re.compile(r"-[cES]|-o.*|-M.*|--output.*")
_ASSEMBLER_INCLUDES = re.compile(rb"\.(include|incbin)\b", re.IGNORECASE)
_RUN_BY_LIBC = (".init", ".fini", ".preinit_array", ".ctors", ".dtors")
"""With their suffixes, such as `.init_array.00101`."""


class PlainSources(Spec):
    """A spec that states no facts, so the model alone decides whether its link must fail."""

    PROGRAM: ClassVar[str] = "a.out"
    STATES_ERRORS: ClassVar[bool] = False

    root: Path
    """The user's folder, from which the sources' names count."""
    object_names: dict[str, str]
    """By source. An included `.c` file has none."""

    def object_of(self, source: str) -> str | None:
        return self.object_names.get(source)


def spec_of_sources(
    paths: Sequence[Path], cflags: Sequence[str], ldflags: Sequence[str], compiler: Compiler
) -> Spec:
    """Raises BuildError or MissingTool."""
    files = list(dict.fromkeys(map(_checked, paths)))
    units = [file for file in files if file.suffix in SOURCE_SUFFIXES]
    if not units:
        raise BuildError(f"nothing to compile: no name ends in {', '.join(SOURCE_SUFFIXES)}")
    cflags, ldflags = _compiler_flags(cflags), tuple(_linker_options(ldflags))
    # A header that is named is meant to be found, even from a source in another folder.
    homes = (file.parent for file in files if file not in units)
    apart = (home for home in dict.fromkeys(homes) if any(u.parent != home for u in units))
    cflags += tuple(f"-I{home}" for home in apart)
    with tempfile.TemporaryDirectory(prefix="linkspec-") as scratch:
        files += (h for unit in units for h in _headers(unit, cflags, compiler, Path(scratch)))
        root = _root(files)
        names = {file: _name_in(root, file) for file in files}
        objects = _object_names([names[unit] for unit in units])
        spec = PlainSources.model_construct(
            title=", ".join(objects),
            root=root,
            sources={name: _source(file) for file, name in names.items()},
            object_names=objects,
            cflags=cflags,
            link={PlainSources.PROGRAM: (*objects.values(), *ldflags)},
            runtime="none",
        )
        if fault := next(iter(inconsistencies(spec)), None):
            raise BuildError(str(fault))
        return _with_runtime(spec, compiler, Path(scratch))


def _checked(path: Path) -> Path:
    """Returns the absolute path of a source. Raises BuildError if it cannot be used."""
    if not path.is_file():
        raise BuildError(f"{path} is not a file" if path.exists() else f"there is no file {path}")
    if path.suffix in BUILT_SUFFIXES:
        raise BuildError(f"{path} is not a source. To link it too, name it in --ldflags")
    if path.suffix not in (*SOURCE_SUFFIXES, *HEADER_SUFFIXES):
        raise BuildError(f"{path} does not have the suffix of a C, C++, assembly or header file")
    if path.stat().st_size > MAX_FILE_SIZE:
        raise BuildError(f"{path} has more than {MAX_FILE_SIZE >> 20} MiB")
    return path.parent.resolve() / path.name


def _compiler_flags(words: Sequence[str]) -> tuple[str, ...]:
    """The compiler runs in another folder, so paths are made absolute."""
    flags = []
    for previous, word in pairwise(["", *words]):
        option = next((option for option in _PATH_OPTIONS if word.startswith(option)), word)
        if previous in _PATH_OPTIONS:
            word = os.path.abspath(word)
        elif _CHOOSES_OUTPUT.fullmatch(word):
            raise BuildError(f"leave {word} out of --cflags: explain chooses the compiler's output")
        elif word != option:
            word = option + os.path.abspath(word.removeprefix(option))
        flags.append(word)
    return tuple(flags)


def _linker_options(given: Sequence[str]) -> Iterator[str]:
    """The linker also runs in another folder, so paths are made absolute. A word without a dot or a
    slash is left alone, since the `main` of `-e main` may happen to be a file too."""
    words = [part for w in given for part in (w[4:].split(",") if w.startswith("-Wl,") else [w])]
    for previous, word in pairwise(["", *words]):
        option, path = "", word
        if found := re.fullmatch(r"(-[LT]|--?[\w-]+=)(.+)", word):
            option, path = found.groups()
        is_file = os.path.isfile(path) and ("." in path or "/" in path)
        yield option + os.path.abspath(path) if is_file or "-L" in (previous, option) else word


def _headers(unit: Path, cflags: Sequence[str], compiler: Compiler, scratch: Path) -> list[Path]:
    """The headers under its own folder that a source includes. Only those need to be copied."""
    if unit.suffix == ".s":
        return []
    # With -MG a missing header is left for the compilation itself to report.
    listing = ("-MM", "-MG", "-MT", "x", str(unit))
    done = run_compiler([*compiler.argv, *pinned_flags(compiler), *cflags, *listing], scratch)
    read = map(Path, prerequisites(os.fsdecode(done.stdout)))
    found = (Path(os.path.normpath(path)) for path in read if path.is_relative_to(unit.parent))
    return [path for path in found if path.is_file()]


def _root(files: Sequence[Path]) -> Path:
    """The folder of which the build folder is a copy. The working directory is preferred, since the
    sources then keep the names that the user typed."""
    common = Path(os.path.commonpath([file.parent for file in files]))
    return Path.cwd() if common.is_relative_to(Path.cwd()) else common


def _name_in(root: Path, file: Path) -> str:
    try:
        return TypeAdapter[str](FileName).validate_python(file.relative_to(root).as_posix())
    except ValidationError as error:
        raise BuildError(f"{file}: {error.errors()[0]['msg']}") from None


def _source(file: Path) -> Source:
    """The compiler does not list the files of `.include` and `.incbin`, so they are not copied. The
    assembler is given their folders to search."""
    includes = file.suffix in SOURCE_SUFFIXES and _ASSEMBLER_INCLUDES.search(file.read_bytes())
    folders = dict.fromkeys([Path.cwd(), file.parent] if includes else [])
    return Source.model_construct(file=file, cflags=tuple(f"-I{folder}" for folder in folders))


def _object_names(sources: Sequence[str]) -> dict[str, str]:
    """`a.c` makes `a.o`, but beside `a.s` it makes `a.c.o`."""
    stems = {source: source.removesuffix(suffix(source)) for source in sources}
    uses = Counter(stems.values())
    return {source: f"{stem if uses[stem] == 1 else source}.o" for source, stem in stems.items()}


def _with_runtime(spec: Spec, compiler: Compiler, scratch: Path) -> Spec:
    """Adds the smallest runtime that the program needs, since that keeps the explanation short."""
    arguments = spec.steps[spec.PROGRAM]
    command = own_command(arguments, scratch)
    plan = _plan(spec, compiler, scratch / "alone")
    has_start = command.entry is not None or (plan is not None and _defines(plan, "_start"))
    with_libc = spec.model_copy(update={"runtime": "libc"})
    if plan is not None and not _relies_on_libc(plan, command, is_static(arguments), has_start):
        wanted = {t.name for t in own_targets(plan, spec.own_files) if not _defines(plan, t.name)}
        offered = _plan(with_libc, compiler, scratch / "libc") if wanted else plan
        if offered is not None and not any(_defines(offered, name) for name in wanted):
            return spec.model_copy(update={"runtime": "none" if has_start else "bare"})
    if not has_start:
        return with_libc
    cxx = any(suffix(source) in CXX_SUFFIXES for source in spec.objects.values())
    runtime = driver_runtime(compiler, driver_mode(command, is_static(arguments)), cxx=cxx)
    libraries = (word for word in runtime.after if not word.endswith(".o"))
    return spec.model_copy(update={"link": {spec.PROGRAM: (*arguments, *libraries)}})


def _plan(spec: Spec, compiler: Compiler, folder: Path) -> Plan | None:
    build = BACKEND.prepare(spec, folder, compiler)
    plan = BACKEND.predict(build.steps[-1], build, pinned())
    return None if isinstance(plan, LinkFailed | Unsupported) else plan


def _defines(plan: Plan, name: str) -> bool:
    return name in plan.symbols and plan.symbols[name].definition.kind is not Kind.UNDEFINED


def _relies_on_libc(plan: Plan, command: Command, static: bool, has_start: bool) -> bool:
    """Whether it needs libc even if it uses none of its symbols. libc's start-up code runs
    constructors, sets up thread-local storage, and in a static program applies the relocations."""
    if any(given.is_library for given in command.inputs):
        return True
    if has_start:
        return False
    files = plan.objects
    sections = (section for file in files for section in file.sections)
    return (
        any(s.flags & SHF.TLS or s.name.startswith(_RUN_BY_LIBC) for s in sections)
        or any(symbol.type == STT.GNU_IFUNC for file in files for symbol in file.symbols)
        or (static and command.is_position_independent)
    )


def tell_sources(result: Result, found: ElfExamination | None, linker: Linker) -> str:
    """The program is run only to show what it does. Nothing is stated, so no ending is wrong."""
    if found is None:
        raise BuildError("\n".join(map(str, result.reasons)))
    (step,) = found.build.steps
    is_program = own_command(step.own_arguments, found.build.folder).is_program
    if is_program and found.links[step.output].output is not None:
        run = Run.model_construct()
        found = replace(found, spec=found.spec.model_copy(update={"run": run}))
        with launch_of(found, run) as launch:
            found.trace = emulate(launch, start=under_either_loader)
    about = "The verdict is on the linker's work, and not on the program."
    if result.verdict is Verdict.PASS and result.has(Code.REQUIRED_REFUSAL):
        about = "These sources cannot be linked, and the linker was right to refuse them."
    story = tell_story(replace(result, again=""), found, linker, _preface(found.spec))
    return "\n".join([story, *paragraph(about)])


def _preface(spec: Spec) -> list[str]:
    assert isinstance(spec, PlainSources)
    text = "The commands below ran on copies of these files, so nothing was written beside them."
    if spec.root == Path.cwd():
        return paragraph(text)
    return [
        *paragraph(f"{text} To type them yourself, first:"),
        "",
        *command(["cd", str(spec.root)]),
    ]
