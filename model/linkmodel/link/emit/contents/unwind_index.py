"""Builds Arm's unwind index, which `link/unwind_index.py` explains (rule unwind.index).

Equal neighbouring entries are merged, so the table's size depends on the order of the code, which
is known only after the layout. The first attempt assumes the order of the input files. If that
gives the wrong size, the link is done again.
"""

from collections.abc import Iterable, Mapping

from linkmodel.arch.immediate import signed
from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import WORD
from linkmodel.link.emit.places import Place
from linkmodel.link.emit.state import READ_ONLY, Link
from linkmodel.link.unwind_index import CANNOT_UNWIND, ENTRY, Description, Entry, index_entries

_Row = tuple[Place, int | Description]


def add_unwind_index(link: Link) -> None:
    index = link.plan.arch.unwind_index
    if not (index and (entries := index_entries(link.plan))):
        return
    code = [s for s in link.plan.live if s.is_code and s.is_loaded and s.size]
    code = [section for section in code if section not in link.folds]
    if not code:
        return
    row, room = link.plan.arch.relocations[index.offset_type], link.index_size
    if room is None:
        room = link.index_size = len(_rows(link, code, entries))
    table = link.table(index.name, index.section_type, READ_ONLY | SHF.LINK_ORDER)

    def offset(place: Place, field: int) -> int:
        distance = signed(place.value - (table.address + field), 8 * WORD.size)
        if not row.fits(distance):
            raise OverflowError
        return row.insert(distance, 0)

    def contents() -> bytes:
        code.sort(key=lambda section: link.placements[section].first.value)
        rows, words = _rows(link, code, entries), []
        link.index_size = len(rows)
        number = link.placements[code[0]].anchor.number
        table.link = link.sections[number - 1] if number else None
        for at, (function, how) in zip(range(0, table.size, ENTRY.size), rows, strict=False):
            if isinstance(how, Description):
                how = offset(link.placements[how.section].locate(how.offset), at + WORD.size)
            words.append(ENTRY.pack(offset(function, at), how))
        return b"".join(words)

    link.append_later(table, room * ENTRY.size, WORD.size, contents)


def _rows(
    link: Link, code: Iterable[Section], entries: Mapping[Section, list[Entry]]
) -> list[_Row]:
    """Returns the entries of the index, if the code lies in this order."""
    rows: list[_Row] = []
    asked = [word for word in link.plan.command.layout_words if word.endswith("-exidx-entries")]
    merges = asked[-1:] != ["no-merge-exidx-entries"]

    def add(section: Section, offset: int, how: int | Description) -> None:
        if not (merges and rows and how == rows[-1][1]) or isinstance(how, Description):
            rows.append((link.placements[section].locate(offset), how))

    for section in code:
        for entry in entries.get(section) or [Entry(0, CANNOT_UNWIND)]:
            add(section, *entry)
    add(section, section.size, CANNOT_UNWIND)  # The last function ends here.
    return rows
