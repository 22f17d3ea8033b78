"""`--emit-relocs`: the inputs' relocations stay in the output (rule table.emitted-relocations).

They have been applied, and no loader reads them. They tell a tool that moves code afterwards where
the references are. Each is as its object gave it, even if the instruction has been rewritten.
"""

from functools import partial

import numpy as np

from linkmodel.formats.elf.abi import SHF, STB, STT
from linkmodel.formats.elf.tables import Numbers, relocation_bytes, wrapped
from linkmodel.link.emit.columns import by_label
from linkmodel.link.emit.places import Place
from linkmodel.link.emit.references import References
from linkmodel.link.emit.state import Link, OutputSymbol
from linkmodel.link.emit.tables.symbol_table import (
    OutputSymbols,
    add_symtab,
    describe_locals,
    local_symbols,
    named_symbols,
)


def add_emitted_relocations(link: Link, references: References) -> None:
    """Adds the relocation sections and the symbol table that they need.

    This must follow the layout, because under a script it is the layout that creates the output
    sections."""
    sections, form = list(link.sections), link.plan.arch.relocation_format
    symbol_of_target = _add_symbols(link)
    is_kept = ~link.placed.is_dropped[link.targets.section[references.target]]
    if link.cpu.padding_type is not None:  # The padding has been cut to size.
        is_kept &= link.rows.types[references.row] != link.cpu.padding_type
    references = references.take(is_kept)

    def contents(own: References) -> bytes:
        symbol, addend = symbol_of_target[own.target], own.addend.copy()
        # Section n has symbol n, and the addend makes up the distance from its start.
        unnamed = (symbol == 0).nonzero()[0]
        meant = link.definitions_of(own.target[unnamed], addend[unnamed])
        symbol[unnamed] = link.anchors.section_indices(meant.anchor)
        starts = wrapped((0, *(section.address for section in sections)))
        addend[unnamed] += link.anchors.values(meant) - starts[symbol[unnamed]]
        types = link.rows.types[own.row]
        return relocation_bytes(form, link.anchors.values(own.place), types, symbol, addend)

    for number, chosen in by_label(link.anchors.section_indices(references.anchor)):
        if number:
            patched = sections[number - 1]
            name, size = form.prefix + patched.name, form.record.size
            table = link.add_section(name, form.section_type, SHF.INFO_LINK, size)
            table.link, table.info = link.tables[".symtab"], patched
            write = partial(contents, references.take(chosen))
            link.append_later(table, size * len(chosen), link.plan.arch.word_size, write)


def _add_symbols(link: Link) -> Numbers:
    """Adds `.symtab`. Returns each target's index in it, or zero if the target has no symbol."""
    first = [OutputSymbol("", STB.LOCAL, STT.SECTION, place=Place(s)) for s in link.sections]
    own, named = local_symbols(link), named_symbols(link)
    last = OutputSymbols.of(link, [symbol for _, symbol in named])
    parts = OutputSymbols.of(link, first), describe_locals(link, own), last
    add_symtab(link, OutputSymbols.joined(*parts))

    indices = {target: n for n, (target, _) in enumerate(named, 1 + len(first) + len(own))}
    names = link.plan.target_columns.names
    of_target = np.zeros_like(link.targets.section)
    of_target[own] = 1 + len(first) + np.arange(len(own))
    of_target[link.targets.first_name :][: len(names)] = [indices.get(name, 0) for name in names]
    return of_target
