"""Which files take part in the final link of LTO, in what order, and which wins a tie."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from linkmodel.formats.elf.abi import STB, STV
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.link.errors import (
    ErrorKind,
    PermittedError,
)
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.objects import defined_key, global_symbols
from linkmodel.link.inputs.search import Found
from linkmodel.link.lto.first_link import FirstLink, with_members
from linkmodel.link.lto.reports import Told
from linkmodel.link.options.command import Command, Input
from linkmodel.link.plan import Member
from linkmodel.link.resolve.comdat import discard_duplicate_groups
from linkmodel.link.resolve.exports import excluded_files
from linkmodel.link.resolve.extraction.collect import Collected, collect
from linkmodel.link.variance.dialect import Dialect


class FinalFiles:
    def __init__(self, first: FirstLink, generated: Sequence[ElfFile]) -> None:
        self.first, self.generated = first, generated
        self.members = {member.file: member for member in first.files.members}
        self.position: dict[str, tuple[int, int]] = {}  # Of the input, and within its archive.
        for at, (file, _) in enumerate(first.found):
            parts = file.members if isinstance(file, InputArchive) else [file]
            for within, part in enumerate(parts):
                self.position.setdefault(part.name, (at, within))

        objects = first.files.objects
        self.before_ir = objects[: objects.index(first.ir_files[0])]
        """The objects that had joined the link before the first IR file."""
        self.up_to_object = self.before_ir
        """The same, without the members at its end if the first IR file is a member too."""
        self.start = self._input_of(first.ir_files[0])
        """The input from which archives and libraries are searched again."""
        if first.ir_files[0] in self.members:
            while self.up_to_object and self.up_to_object[-1] in self.members:
                self.up_to_object = self.up_to_object[:-1]
            self.start = self._input_of(self.up_to_object[-1]) + 1 if self.up_to_object else 0

    def _input_of(self, file: ElfFile) -> int:
        return self.position[file.name][0]

    def gather(self, command: Command, _: Sequence[Found], dialect: Dialect) -> Collected:
        regular = [file for file in self.first.files.objects if not file.is_ir]
        files = self._search_again(command, regular, dialect)
        certain = [f for f in regular if f not in self.members or not self.members[f].symbol]
        if certain != regular:
            afresh = self._search_again(command, certain, dialect)
            is_smaller = len(certain) + len(afresh.members) < len(regular) + len(files.members)
            if is_smaller and dialect("lto-unused-member") == "dropped":
                regular, files = certain, afresh

        objects = self._in_order(regular, files.members, dialect)
        late = [member.file for member in files.members]
        return files._replace(
            objects=objects,
            members=(*(self.members[f] for f in regular if f in self.members), *files.members),
            # The compiler has left out what did not prevail, so what it has generated wins a tie.
            by_precedence=(*self.generated, *regular, *late, self._visibilities(objects)),
            discarded=self._lost_groups(regular, late, dialect),
        )

    def _search_again(
        self, command: Command, joined: Sequence[ElfFile], dialect: Dialect
    ) -> Collected:
        """Repeats archive extraction. The result's members are those that generated code needs."""
        gone = {file.name for file in (*joined, *self.first.ir_files)}
        too_late: list[PermittedError] = []
        while True:
            files = collect(command, self._inputs(joined, gone, dialect), dialect, takes_ir=True)
            ir = [member for member in files.members if member.file.is_ir]
            if not ir:
                break
            # The compiler has finished, so a linker can only pass over such a member, or refuse.
            gone.update(member.file.name for member in ir)
            for member in ir:
                message = f"only generated code uses {member.symbol}, and {member.file.name} is IR"
                rule = "archive.needed-member"
                too_late.append(PermittedError(ErrorKind.UNDEFINED, rule, message, member.symbol))
        # A library that was kept for the IR's sake is still listed only if it is used.
        listed = {file for file, options in self.first.found if not options.as_needed}
        mentions = tuple(m._replace(as_needed=m.library not in listed) for m in files.mentions)
        return files._replace(mentions=mentions, errors=(*files.errors, *too_late))

    def _inputs(
        self, joined: Sequence[ElfFile], gone: Collection[str], dialect: Dialect
    ) -> list[Found]:
        """Returns the inputs in the order in which they now satisfy references.

        A linker with lazy symbols has seen every archive and library before the new references. Any
        other linker starts from its objects and the libraries that it kept, and then searches the
        rest again from the first IR file on."""
        found, objects = self.first.found, (*joined, *self.generated)
        left = {
            file: with_members(file, {m: m for m in file.members if m.name not in gone})
            for file, _ in found
            if isinstance(file, InputArchive)
        }

        def offers(inputs: Sequence[Found], without: Collection[Library] = ()) -> list[Found]:
            return [
                Found(left[file] if isinstance(file, InputArchive) else file, options)
                for file, options in inputs
                if not (isinstance(file, ElfFile) or file in without)
            ]

        def plain(files: Iterable[ElfFile | Library]) -> list[Found]:
            return [Found(file, Input(file.name)) for file in files]

        if dialect("archive-search") == "all":
            return [*plain(map(_only_definitions, objects)), *offers(found), *plain(objects)]
        kept = [each.library for each in self.first.files.mentions if each.takes_part(dialect)]
        passed, later = offers(found[: self.start], kept), offers(found[self.start :], kept)
        if self._is_contested(kept, later) and dialect("lto-archive-vs-library") == "member":
            # Each library that was kept stays, but defines names only from its own position on.
            rest = offers(found[self.start :])
            later = [Found(file, Input("") if file in kept else options) for file, options in rest]
            kept = [each for each in kept if self.position[each.name][0] < self.start]
        return [*passed, *plain(objects), *plain(kept), *later]

    def _is_contested(self, libraries: Sequence[Library], inputs: Sequence[Found]) -> bool:
        """Whether both a library and an archive offer a name that generated code uses."""
        used = {s.name for file in self.generated for s in global_symbols(file) if not s.shndx}
        shared = {name for library in libraries for name in used & library.exports.keys()}
        archives = (file for file, _ in inputs if isinstance(file, InputArchive))
        return any(name in shared for archive in archives for name, _ in archive.index)

    def _in_order(
        self, regular: Sequence[ElfFile], late: Sequence[Member], dialect: Dialect
    ) -> tuple[ElfFile, ...]:
        """Returns the objects in link order, which also orders constructors and sections."""
        objects, new = list(regular), list(self.generated)
        joins = dialect("lto-member-order") if late else None
        if joins == "after":
            new += (member.file for member in late)
        elif joins == "before":  # Each is extracted while the object that needs it is being read.
            turns = {file.name: number for number, file in enumerate(new)}
            for member in late:
                turns[member.file.name] = turns.get(member.wanted_by, 0)
            new = sorted((*(m.file for m in late), *new), key=lambda file: turns[file.name])
        elif joins == "archive":
            for file in (member.file for member in late):
                earlier = {f for f in objects if self._input_of(f) <= self._input_of(file)}
                objects.insert(_after_last(objects, earlier), file)
            if dialect("member-order") == "command-line":
                objects.sort(key=lambda file: self.position[file.name])
        before = {"after-object": self.up_to_object, "in-place": self.before_ir, "last": objects}
        place = _after_last(objects, set(before[dialect("lto-object-order")]))
        return (*objects[:place], *new, *objects[place:])

    def _lost_groups(
        self, early: Sequence[ElfFile], late: Sequence[ElfFile], dialect: Dialect
    ) -> frozenset[Section]:
        """Returns the discarded COMDAT sections. An object's group that lost to a copy in IR stays
        discarded, even if the generated code no longer has that group."""
        first, won = self.first, set()
        for file in first.ir_files:
            signatures = {group.sections[0]: group.signature for group in file.groups}
            told = first.told.get(file.name, {})
            for symbol in global_symbols(file):
                section = file.section_of(symbol)
                if section in signatures and Told.PREVAILS in told.get(symbol.name, Told.NOTHING):
                    won.add(signatures[section])
        lost = [g.sections for f in early for g in f.groups if g.is_comdat and g.signature in won]
        survivors = [
            replace(file, groups=tuple(g for g in file.groups if g.signature not in won))
            for file in early
        ]
        return discard_duplicate_groups([*survivors, *self.generated, *late], dialect).union(*lost)

    def _visibilities(self, objects: Sequence[ElfFile]) -> ElfFile:
        """Returns an object of weak references that restates the visibilities from the first link.

        The visibility that an IR file or `--exclude-libs` gave a name still applies after
        compilation."""
        plan, ir = self.first.plan, {file.name for file in self.first.ir_files}
        excluded = ir & excluded_files(plan.command, plan.members)
        defined = {defined_key(s.name) for f in objects for s in global_symbols(f) if s.shndx}
        symbols = []
        for key, target in plan.symbols.items():
            visibility = STV.HIDDEN if target.definition.file in excluded else target.visibility
            if visibility and key in defined:
                symbols.append(Symbol(key, 0, 0, STB.WEAK, 0, visibility, 0))
        return ElfFile("<LTO inputs>", self.first.ir_files[0].header, (), tuple(symbols), ())


def _after_last(files: Sequence[ElfFile], chosen: Collection[ElfFile]) -> int:
    return max((number + 1 for number, file in enumerate(files) if file in chosen), default=0)


def _only_definitions(file: ElfFile) -> ElfFile:
    return replace(file, symbols=tuple(symbol for symbol in global_symbols(file) if symbol.shndx))
