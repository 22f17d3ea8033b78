"""Writes out what was left to the loader (rule relocation.dynamic-is-valid).

`.rela.dyn` is applied at start-up. `.rela.plt` has the lazy slots, in the order of their entries,
and then the IFUNCs: a resolver is code, and may use anything that the others relocate. A static
program has only the IFUNCs, and its start-up code finds them at `__rela_iplt_start`.

Where relocations have no addends, the tables are `.rel.dyn` and so on, and the loader finds each
addend in the word that it is to patch.
"""

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.records import Relocation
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
    _add_table(link, "dyn", relative + others)
    _add_table(link, "plt" if link.plan.is_dynamic else "iplt", lazy + ifuncs)
    if table := link.tables.get(link.relocation_table("plt")):
        table.info = link.tables[".got.plt"]
        table.flags |= SHF.INFO_LINK


def _add_table(link: Link, kind: str, relocations: list[DynamicRelocation]) -> None:
    if not relocations:
        return
    form, implicit = link.plan.arch.relocation_format, link.plan.arch.implicit_addends
    for place, type, _, addend in relocations:
        if implicit and type in implicit.dynamic:
            link.store_later(place.plus(implicit.dynamic[type]), addend)
    table = link.table(link.relocation_table(kind), form.section_type, entsize=form.record.size)
    table.link = link.tables.get(".dynsym")
    indices = {key: index for index, key in enumerate(link.dynamic_symbols, 1)}

    def contents() -> bytes:
        return b"".join(
            form.pack(Relocation(place.value, type, indices[symbol] if symbol else 0, addend.value))
            for place, type, symbol, addend in relocations
        )

    link.append_later(table, table.entsize * len(relocations), link.plan.arch.word_size, contents)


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
