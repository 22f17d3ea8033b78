"""The symbols and sections that a finding is about, and queries that find them in an output."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import STB, STT
from linkmodel.formats.elf.eh_frame import FrameRecord, is_eh_frame, split_eh_frame
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.mergeable import is_mergeable, split_mergeable
from linkmodel.formats.elf.read import demangle
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.report.witness.kinds import Label, Query
from linkspec.results import Finding

_PLAIN_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_PLAIN_TYPES = (STT.NOTYPE, STT.OBJECT, STT.FUNC, STT.TLS)
_MEMBER = re.compile(r".*\((.+)\)")
_LONGEST_ENTRY = 32


class Frame(NamedTuple):
    """An FDE and its CIE, and the place of the code that it describes."""

    fde: FrameRecord
    cie: FrameRecord
    code: Section
    offset: int


def merged_entry(section: Section, offset: int) -> tuple[int, str]:
    """The start of the mergeable entry that holds an offset, and its bytes from that offset on, as
    hexadecimal digits. Those are empty if no entry holds it."""
    for start, entry in split_mergeable(section):
        if start <= offset < start + len(entry):
            return start, entry[offset - start :][:_LONGEST_ENTRY].hex()
    return offset, ""


class Scope:
    """The parts of the plan that one finding mentions.

    The finding's text only narrows down which witnesses are tried. It never decides what one says.
    """

    def __init__(self, plan: Plan, finding: Finding, own_files: frozenset[str]) -> None:
        self.plan, self.rule, self.own_files = plan, finding.rule, own_files
        self.bounds = [each.bounds for each in (finding, *finding.others) if each.bounds]
        self.text = "\n".join((finding.message, *finding.details))
        self._frames: dict[Section, list[Frame]] = {}

    def mention(self, name: str) -> int | None:
        """The position at which the finding's text first names a symbol, a section or a site."""
        if not name or name not in self.text:
            return None
        found = re.search(rf"(?<![\w.$]){re.escape(name)}(?![\w$]|\.\w)", self.text)
        return found.start() if found else None

    def names(self, name: str) -> bool:
        return self.mention(name) is not None

    def names_symbol(self, target: ResolvedSymbol) -> bool:
        """Whether the finding names the symbol, or a section with a losing definition of it."""
        homes = (str(loser.section) for loser in target.losers if loser.section)
        is_named = any(map(self.names, (target.name, demangle(target.name), *homes)))
        return is_named and not self.plan.is_ambiguous(target)

    @cached_property
    def symbols(self) -> list[ResolvedSymbol]:
        return list(filter(self.names_symbol, dict.fromkeys(self.plan.symbols.values())))

    @cached_property
    def sections(self) -> list[Section]:
        """The live sections that the finding names, or that define a symbol that it names."""
        homes = {target.definition.section for target in self.symbols}
        return [s for s in self.plan.live if s in homes or self.names(str(s))]

    def relocations(self, section: Section) -> Iterator[tuple[list[Relocation], int]]:
        """The relocations that the finding is about, each as the section's sorted list and an
        index."""
        plan, is_named = self.plan, self.names(str(section))
        relocations = sorted(section.relocations, key=lambda each: each.offset)
        targets = plan.targets[plan.live[section]]
        for index, relocation in enumerate(relocations):
            target = targets[relocation.symbol]
            if (is_named or self.names_symbol(target)) and not plan.is_ambiguous(target):
                yield relocations, index

    def frames(self, section: Section) -> list[Frame]:
        """The FDEs of an `.eh_frame` that describe live code. Those for code that the finding names
        come first."""
        if section not in self._frames:
            targets, frames = self.plan.targets[self.plan.live[section]], []
            records = {record.offset: record for record in split_eh_frame(section)}
            for record in records.values():
                if record.cie is not None and (site := record.function):
                    own = targets[site.symbol].definition
                    if own.section and own.section in self.plan.live:
                        offset = own.value + site.addend
                        frames.append(Frame(record, records[record.cie], own.section, offset))
            self._frames[section] = sorted(frames, key=lambda f: not self.names(str(f.code)))
        return self._frames[section]

    @cached_property
    def unextracted(self) -> list[ElfFile]:
        """The archive members that the finding names, and that the link should not extract."""
        taken, files = {member.file.name for member in self.plan.members}, []
        for members in self.plan.archives.values():
            for name in (name for name in members if name not in taken and self.names(name)):
                try:
                    files.append(read_elf(name, members[name]))
                except (FormatError, UnsupportedFormat):
                    continue
        return files

    @cached_property
    def _files(self) -> dict[Section, ElfFile]:
        return {s: file for file in (*self.plan.objects, *self.unextracted) for s in file.sections}

    @cached_property
    def _definitions(self) -> Counter[str]:
        """How many symbols of the objects define each name, local ones too."""
        symbols = (s for file in self.plan.objects for s in file.symbols if s.shndx)
        return Counter(symbol.name.partition("@")[0] for symbol in symbols)

    def is_only_symbol(self, target: ResolvedSymbol) -> bool:
        """Whether no local or versioned symbol in the output's `.symtab` can have the same name."""
        keys = (key for key in self.plan.symbols if key.startswith(f"{target.name}@"))
        symbols = (s for file in self.plan.objects for s in file.symbols if s.bind == STB.LOCAL)
        has_version = target.version or target.definition.version or any(keys)
        return not has_version and all(symbol.name != target.name for symbol in symbols)

    def label(self, section: Section, offset: int = 0) -> Label | None:
        """None if objcopy cannot add a label here. It needs a section whose name is unique in its
        file, and the script may change only the spec's own files."""
        member = _MEMBER.fullmatch(section.file)
        file = member[1] if member else section.file
        namesakes = sum(other.name == section.name for other in self._files[section].sections)
        if file not in self.own_files or namesakes > 1 or ":" in section.name:
            return None
        name = re.sub(r"\W+", "_", f"at_{file}_{section.name}_{offset}", flags=re.ASCII)
        return Label(file, name, section.name, offset)

    def address(self, section: Section, offset: int = 0) -> Query | None:
        """A query for the output address of a place in an input section. It counts from a symbol
        in that section, or else from a label. An unwind record is found by its function."""
        if is_eh_frame(section) and section.relocations and section in self.plan.live:
            return self._in_frame(section, offset)
        is_rigid = not (section.may_shrink or is_mergeable(section))
        symbols = [
            symbol
            for symbol in self._files[section].symbols
            if symbol.section_number == section.number and (is_rigid or symbol.value == offset)
            if _PLAIN_NAME.fullmatch(symbol.name) and self._stands_for(symbol.name, section)
        ]
        plain = [s for s in symbols if s.type in _PLAIN_TYPES and self._is_undisputed(s.name)]
        label = self.label(section, 0 if is_rigid else offset)
        if label and not plain:
            return Query("at", label, offset - label.offset)
        nearest = min(plain or symbols, key=lambda s: abs(offset - s.value), default=None)
        return Query("at", nearest.name, offset - nearest.value) if nearest else None

    def place(self, section: Section, offset: int = 0) -> Query | None:
        """Like `address`, but the query gives the output section too."""
        address = self.address(section, offset)
        return Query("located", address) if address else None

    def _in_frame(self, section: Section, offset: int) -> Query | None:
        for frame in self.frames(section):
            for query, record in (("in_fde", frame.fde), ("in_cie", frame.cie)):
                is_inside = record.offset <= offset < record.offset + record.size
                if is_inside and (function := self.place(frame.code, frame.offset)):
                    return Query(query, function, offset - record.offset)
        return None

    def _stands_for(self, name: str, section: Section) -> bool:
        target = self.plan.symbols.get(name)
        if target is None:
            return self._definitions[name] == 1
        return target.definition.section is section and self.is_only_symbol(target)

    def _is_undisputed(self, name: str) -> bool:
        """Whether even a faulty linker will bind the name to its right definition. If not, a label
        is safer. But under `--icf` a label may vanish when its section is folded."""
        target, command = self.plan.symbols.get(name), self.plan.command
        is_at_fault = self.names(name) and command.icf == "none"
        is_disputed = (target and target.losers) or is_at_fault or name in command.wrap
        return self._definitions[name] == 1 and not is_disputed

    def losers(self, target: ResolvedSymbol) -> Iterator[tuple[str, Query]]:
        """The files and addresses of the definitions that lost, and are in the output."""
        for loser in target.losers if self.plan.command.icf == "none" else ():
            section = loser.section
            is_apart = section and section in self.plan.live and not is_mergeable(section)
            if section and is_apart and (address := self.address(section, loser.value)):
                yield loser.file, address

    def home(self, target: ResolvedSymbol) -> Query | None:
        """The address of a definition in the output."""
        own = target.definition
        if own.section:
            return self.address(own.section, own.value) if own.section in self.plan.live else None
        is_listed = own.kind in (Kind.COMMON, Kind.LINKER) and self.is_only_symbol(target)
        return Query("at", target.name, 0) if is_listed else None
