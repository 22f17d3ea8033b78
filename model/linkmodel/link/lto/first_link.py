"""The first part of an LTO link, in which each IR file is an object that has only symbols."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed, Unsupported
from linkmodel.link.inputs.archive import InputArchive, LazyMember
from linkmodel.link.inputs.ir import from_bitcode_section, from_gcc_sections
from linkmodel.link.inputs.search import Found
from linkmodel.link.lto.reports import Compilation, Source, Told, file_of, match_reports
from linkmodel.link.options.command import Command
from linkmodel.link.planner import make_plan
from linkmodel.link.resolve.extraction.collect import Collected, collect
from linkmodel.link.variance.dialect import Dialect

_FAT_READERS = {"gcc": from_gcc_sections, "llvm": from_bitcode_section}
# The functions that LLVM's code generator may call though the IR does not name them.
_LIBRARY_CALL = re.compile(
    r"__\w+|_Unwind_\w+|mem(cpy|move|set|cmp)|b(cmp|zero)|strlen|abort|fe[gs]et(env|mode)"
    r"|(a?(sin|cos|tan)h?|atan2|sincos(pi)?|cbrt|sqrt|pow|exp(2|10)?|log(2|10)?|(ld|fr)exp|modf"
    r"|ceil|floor|trunc|l{0,2}(round|rint)|roundeven|nearbyint|copysign|fma|fmod"
    r"|f(min|max)(imum(_num)?)?)(f|l|f128)?"
)


class FirstLink:
    """The link before compilation. Without a `compilation`, fat objects count as ordinary."""

    found: Sequence[Found]
    """The inputs as they were read, in which fat objects still have their code."""
    files: Collected
    reported: list[ElfFile]
    """The IR files that the linker reported on, whether or not they belong in the link."""
    told: dict[str, dict[str, Told]]
    """What the compiler was told, by file and symbol. Two reports on one file are merged."""

    library_calls: list[str]
    """The names for which the linker has extracted a member in case generated code calls them."""

    def __init__(self, command: Command, dialect: Dialect, compilation: Compilation | None) -> None:
        self.dialect, self.compilation = dialect, compilation
        # IR has no relocations to go by, so nothing can be collected or folded yet.
        command = replace(command, gc_sections=False, icf="none", symbolic="none")
        try:
            self.plan = make_plan(command, dialect, self._gather)
        except LinkFailed as failure:
            if failure.errors[0].kind is not ErrorKind.UNDEFINED:
                raise
            raise Unsupported(f"{failure}, unless generated code defines it") from None

    @property
    def ir_files(self) -> list[ElfFile]:
        return [file for file in self.files.objects if file.is_ir]

    @property
    def needless(self) -> list[ElfFile]:
        """The members that the compiler was given, though they do not belong in the link."""
        joined = {file.name for file in self.files.objects}
        return [file for file in self.reported if file.name not in joined]

    @property
    def duplicates(self) -> tuple[LinkError, ...]:
        """The only errors that are certain now. The compiler may yet remove a reference."""
        return tuple(error for error in self.plan.errors if error.kind is ErrorKind.DUPLICATE)

    def _gather(self, command: Command, found: Sequence[Found], dialect: Dialect) -> Collected:
        reports = (
            match_reports(command, found, self.compilation.reports) if self.compilation else []
        )
        reread: Callable[[ElfFile], ElfFile] = _as_it_is
        if self.compilation and not all(file_of(source).is_ir for source, _ in reports):
            # The linker has given the compiler a fat object, and so should give it every one.
            reread = _FAT_READERS[self.compilation.compiler]
        inputs, sources = rereading(found, reread, dialect)
        self.found = found
        self.reported, self.told = [file_of(sources[source]) for source, _ in reports], {}
        for source, report in reports:
            symbols = self.told.setdefault(source.name, {})
            for name, told in report.symbols.items():
                symbols[name] = symbols.get(name, Told.NOTHING) | told
        self.files = collect(command, inputs, dialect, takes_ir=True)
        self.library_calls = self._foreseen_calls()
        if self.library_calls:
            command = replace(command, undefined=(*command.undefined, *self.library_calls))
            self.files = collect(command, inputs, dialect, takes_ir=True)
        return self.files

    def _foreseen_calls(self) -> list[str]:
        """Returns the library functions whose members the linker extracted in advance.

        An IR member cannot be extracted once the compiler has run. So a linker with lazy symbols
        may extract one beforehand for any function that generated code might call."""
        if not (self.compilation and self.compilation.compiler == "llvm"):
            return []
        calls = [
            name
            for file in self.needless
            for name, told in self.told[file.name].items()
            if Told.PREVAILS in told and _LIBRARY_CALL.fullmatch(name)
        ]
        return calls if calls and self.dialect("archive-search") == "all" else []


def _as_it_is(file: ElfFile) -> ElfFile:
    return file


class _RereadMember(LazyMember):
    def __init__(self, member: LazyMember, reread: Callable[[ElfFile], ElfFile]) -> None:
        super().__init__(member.name, member.archive, member.part)
        self._member, self._reread = member, reread

    def again(self) -> LazyMember:
        return _RereadMember(self._member.again(), self._reread)

    @cached_property
    def file(self) -> ElfFile:
        return self._reread(self._member.file)


def rereading(
    inputs: Sequence[Found], reread: Callable[[ElfFile], ElfFile], dialect: Dialect
) -> tuple[list[Found], dict[Source, Source]]:
    """The inputs with each object and member passed through `reread`, and what each became."""
    sources: dict[Source, Source] = {}
    files: dict[object, ElfFile | InputArchive] = {}
    for file in dict.fromkeys(found.file for found in inputs):
        if isinstance(file, ElfFile):
            sources[file] = files[file] = reread(file)
        elif isinstance(file, InputArchive):
            members: dict[LazyMember, LazyMember] = {
                member: _RereadMember(member, reread) for member in file.members
            }
            sources.update(members.items())
            files[file] = _with_ir_in_index(with_members(file, members), dialect)
    return [Found(files.get(file, file), options) for file, options in inputs], sources


def with_members(archive: InputArchive, members: Mapping[LazyMember, LazyMember]) -> InputArchive:
    """The archive with only these of its members, each replaced by its value."""
    changed = InputArchive(archive.archive)
    changed.members = tuple(members.values())
    changed.index = tuple((key, members[old]) for key, old in archive.index if old in members)
    return changed


def _with_ir_in_index(archive: InputArchive, dialect: Dialect) -> InputArchive:
    """Adds IR symbols to the index, for a linker that needs no index. `ar` lists them only if it
    has the LTO plugin."""
    listed = {member for key, member in archive.index if not key.startswith("__gnu_lto_")}
    unlisted = (member for member in archive.objects if member not in listed)
    if any(map(_defines_in_ir, unlisted)) and dialect("archive-index") == "optional":
        archive.index = tuple((key, m) for m in archive.objects for key in m.definitions)
    return archive


def _defines_in_ir(member: LazyMember) -> bool:
    try:
        return member.file.is_ir and bool(member.definitions)
    except FormatError:
        return False  # That matters only if it is extracted.
