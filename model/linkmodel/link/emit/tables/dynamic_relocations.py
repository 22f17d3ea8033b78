"""Writes the tables of dynamic relocations (rule relocation.dynamic-is-valid).

`.rela.dyn` is applied at start-up. `.rela.plt` has the lazy slots, in the order of their PLT
entries. The IFUNCs come last, because a resolver is code, and may use anything that the others
relocate. A static program has only IFUNCs, and its start-up code finds them at `__rela_iplt_start`.

On CPUs whose relocations have no addend field, the tables are `.rel.dyn` and so on, and the loader
finds each addend in the word that it is to patch.
"""

from typing import NamedTuple

import numpy as np

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.tables import Flags, Numbers, relocation_bytes
from linkmodel.link.columns import numbers
from linkmodel.link.emit.columns import Places, by_label
from linkmodel.link.emit.places import Anchor, OutputSection, Place, constant
from linkmodel.link.emit.state import Link


class _Entries(NamedTuple):
    place: Places
    type: Numbers
    symbol: Numbers
    addend: Places

    def take(self, which: Numbers) -> "_Entries":
        place, type, symbol, addend = self
        return _Entries(place.take(which), type[which], symbol[which], addend.take(which))


def add_dynamic_relocations(link: Link) -> None:
    if not (link.dynamic_relocations or len(link.pointers.turn)):
        return
    _store_implicit_addends(link)
    types, entries = link.plan.arch.dynamic, _entries(link)
    is_relative, is_lazy, is_ifunc = (
        entries.type == int(type) for type in (types.relative, types.jump_slot, types.irelative)
    )
    is_other = ~(is_relative | is_lazy | is_ifunc)
    if link.plan.command.pack_relative_relocations:
        is_packed = is_relative & _is_aligned(link, entries.place)
        _add_packed(link, entries.place.take(is_packed))
        is_relative &= ~is_packed
    at_start, later = [is_relative, is_other], [is_lazy]
    may_wait = link.plan.arch.loading.lazy_table_takes_ifuncs or not link.plan.is_dynamic
    (later if may_wait else at_start).append(is_ifunc)
    _add_table(link, "dyn", entries, *at_start)
    _add_table(link, "plt" if link.plan.is_dynamic else "iplt", entries, *later)
    if table := link.tables.get(link.relocation_table("plt")):
        table.info = link.tables[".got.plt"]
        table.flags |= SHF.INFO_LINK


def _store_implicit_addends(link: Link) -> None:
    """For REL tables, stores each addend in its word. Those of `link.pointers` have patches."""
    if implicit := link.plan.arch.implicit_addends:
        for place, type, _, addend in link.dynamic_relocations:
            if type in implicit.dynamic:
                link.store_later(place.plus(implicit.dynamic[type]), addend)


def _entries(link: Link) -> _Entries:
    """Merges `link.dynamic_relocations` and `link.pointers`, in the order in which they arose."""
    asked, pointers, column = link.dynamic_relocations, link.pointers, link.anchors.column
    indices = {key: index for index, key in enumerate(link.dynamic_symbols, 1)}
    types = numbers(each.type for each in asked)
    symbols = numbers(indices[each.symbol] if each.symbol else 0 for each in asked)
    entries = _Entries(
        Places.joined(pointers.place, column([each.place for each in asked])),
        np.concatenate((np.full_like(pointers.turn, link.plan.arch.dynamic.relative), types)),
        np.concatenate((np.zeros_like(pointers.turn), symbols)),
        Places.joined(pointers.address, column([each.addend for each in asked])),
    )
    turns = np.concatenate((pointers.turn, np.arange(len(asked))))
    return entries.take(turns.argsort(kind="stable"))


def _add_table(link: Link, kind: str, entries: _Entries, *parts: Flags) -> None:
    chosen = np.concatenate([part.nonzero()[0] for part in parts])
    if not len(chosen):
        return
    form, values = link.plan.arch.relocation_format, link.anchors.values
    table = link.table(link.relocation_table(kind), form.section_type, entsize=form.record.size)
    table.link = link.tables.get(".dynsym")

    def contents() -> bytes:
        place, type, symbol, addend = entries.take(chosen)
        return relocation_bytes(form, values(place), type, symbol, values(addend))

    link.append_later(table, table.entsize * len(chosen), link.plan.arch.word_size, contents)


def _is_aligned(link: Link, places: Places) -> Flags:
    word = link.plan.arch.word_size
    anchors = [isinstance(a, OutputSection) and a.align >= word for a in link.anchors.listed]
    is_aligned: Flags = np.array(anchors)[places.anchor] & (places.offset % word == 0)
    return is_aligned


def _add_packed(link: Link, places: Places) -> None:
    """Writes RELATIVE relocations in the compact RELR form.

    An even entry is the address of a word to which the loader adds the base. An odd entry is a
    bitmap that says which of the next 63 words (31 in ELF32) need that too. No bitmap spans two
    sections, so the table's size does not depend on the layout."""
    word = link.plan.arch.word_size
    span = (8 * word - 1) * word
    by_section: dict[Anchor, list[int]] = {
        link.anchors.section(anchor): places.offset[own].tolist()
        for anchor, own in by_label(places.anchor)
    }
    entries: list[Place] = []
    for section in link.sections:
        offsets = sorted(set(by_section.get(section, ())))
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
