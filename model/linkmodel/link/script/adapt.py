"""Applies an output section's attributes to its input sections.

`SUBALIGN` replaces an input's alignment, and `READONLY` its permissions. An input without SHF_ALLOC
is loaded if it is placed among inputs that have it. Each affected object is read again with its
section headers changed, so that no later phase has to know about this.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.elf_class import class_of
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.formats.elf.records import SectionHeader
from linkmodel.formats.part import FilePart
from linkmodel.formats.script.syntax import Data, OutputRule
from linkmodel.link.errors import Unsupported
from linkmodel.link.inputs.objects import read_object_again
from linkmodel.link.script.evaluate import Evaluator
from linkmodel.link.script_plan import Match, Member

Change = tuple[int, int]
"""New flags and a new alignment."""


def changes(matches: Mapping[Member, Match], known: Evaluator) -> Iterator[tuple[Section, Change]]:
    homes: defaultdict[OutputRule, list[Section]] = defaultdict(list)
    for member, match in matches.items():
        if isinstance(member, Section) and not match.output.discards:
            homes[match.output].append(member)
    for output, sections in homes.items():
        align = None if output.subalign is None else known.number(output.subalign)
        if align is not None and not (isinstance(align, int) and align.bit_count() <= 1):
            raise Unsupported(f"{output.where} has a SUBALIGN that is not a constant power of two")
        is_loaded = any(section.is_loaded for section in sections)
        if not is_loaded and any(isinstance(statement, Data) for statement in output.body):
            is_loaded = known.choices.choose("script-data-allocates", output.where, True, False)
        for section in sections:
            flags = section.flags
            if is_loaded and output.kind != "unallocated" and not section.is_compressed:
                flags |= SHF.ALLOC
            if output.kind == "readonly":  # Rule script.section-type.
                flags &= ~SHF.WRITE
            change = flags, section.align if align is None else max(align, 1)  # script.subalign
            if change != (section.flags, section.align):
                yield section, change


def changed_object(file: ElfFile, changed: Mapping[Section, Change]) -> ElfFile:
    sections = [section for section in file.sections if section in changed]
    if not sections:
        return file
    data, record = bytearray(sections[0].source.read()), class_of(file.header).shdr
    for section in sections:
        at, (flags, align) = file.header.shoff + section.number * record.size, changed[section]
        header = SectionHeader(*record.unpack_from(data, at))._replace(flags=flags, addralign=align)
        data[at : at + record.size] = record.pack(*header)
    return read_object_again(file.name, FilePart.of(bytes(data)))
