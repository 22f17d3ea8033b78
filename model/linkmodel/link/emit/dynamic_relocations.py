"""Writes out what was left to the loader (rule relocation.dynamic-is-valid).

`.rela.dyn` is applied at start-up. `.rela.plt` has the lazy slots, in the order of their entries,
and then the IFUNCs: a resolver is code, and may use anything that the others relocate. A static
program has only the IFUNCs, and its start-up code finds them at `__rela_iplt_start`.
"""

from linkmodel.formats.abi import SHF, SHT
from linkmodel.formats.records import RELA, Relocation
from linkmodel.formats.write_elf import pack_relocations
from linkmodel.link.emit.places import OutputSection, Place, constant
from linkmodel.link.emit.state import DynamicRelocation, Link


def add_dynamic_relocations(link: Link) -> None:
    types = link.plan.arch.dynamic
    every = link.dynamic_relocations
    relative = [r for r in every if r.type == types.relative]
    lazy = [r for r in every if r.type == types.jump_slot]
    ifuncs = [r for r in every if r.type == types.irelative]
    others = [r for r in every if r.type not in (types.relative, types.jump_slot, types.irelative)]

    if link.plan.command.pack_relative_relocations:
        _add_packed(link, [r.place for r in relative if _is_aligned(link, r.place)])
        relative = [r for r in relative if not _is_aligned(link, r.place)]
    _add_table(link, ".rela.dyn", relative + others)
    _add_table(link, ".rela.plt" if link.plan.is_dynamic else ".rela.iplt", lazy + ifuncs)
    if table := link.tables.get(".rela.plt"):
        table.info = link.tables[".got.plt"]
        table.flags |= SHF.INFO_LINK


def _add_table(link: Link, name: str, relocations: list[DynamicRelocation]) -> None:
    if not relocations:
        return
    table = link.table(name, SHT.RELA, entsize=RELA.size)
    table.link = link.tables.get(".dynsym")
    indices = {key: index for index, key in enumerate(link.dynamic_symbols, 1)}

    def contents() -> bytes:
        return pack_relocations(
            Relocation(place.value, type, indices[symbol] if symbol else 0, addend.value)
            for place, type, symbol, addend in relocations
        )

    link.append_later(table, RELA.size * len(relocations), link.plan.arch.word_size, contents)


def _is_aligned(link: Link, place: Place) -> bool:
    word = link.plan.arch.word_size
    assert isinstance(place.anchor, OutputSection)
    return place.anchor.align >= word and place.offset % word == 0


def _add_packed(link: Link, places: list[Place]) -> None:
    """RELR: an address, then bitmaps of which of the words after it move with the module too.

    A bitmap never spans two sections, so that the table's size does not depend on the layout."""
    word = link.plan.arch.word_size
    span = (8 * word - 1) * word
    entries: list[Place] = []
    for section in link.sections:
        offsets = sorted({place.offset for place in places if place.anchor is section})
        start, bitmap = -span, 0  # The open bitmap, and the offset that its first bit stands for.
        for offset in offsets:
            if bitmap and offset >= start + span:
                entries.append(constant(bitmap << 1 | 1))
                start, bitmap = start + span, 0
            if offset < start + span:
                bitmap |= 1 << (offset - start) // word
            else:
                entries.append(Place(section, offset))
                start = offset + word
        if bitmap:
            entries.append(constant(bitmap << 1 | 1))
    for entry in entries:
        table = link.table(".relr.dyn", SHT.RELR, entsize=word)
        link.store_later(table.reserve(word, word), entry)
