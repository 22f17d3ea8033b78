"""The functions that the objects' `.sframe` sections describe (rule unwind.sframe)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from linkmodel.arch.table import Base, Operand
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.records import align_up
from linkmodel.formats.elf.sframe import Description, Form, SFrame, read_sframe
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.link.plan import Plan


class Function(NamedTuple):
    description: Description
    site: int
    """The relocation of its record, by its number in the plan's `inputs`."""
    code: Section | None
    """The function's section in the record's own object, before symbol resolution."""
    offset: int
    is_in_first_table: bool
    """`-r` may have put several tables end to end, and GNU ld reads only the first."""


class InputSFrames(NamedTuple):
    form: Form
    flags: int
    """The flags that all the tables have in common."""
    functions: list[Function]


def read_input_sframes(plan: Plan, sections: Sequence[Section]) -> InputSFrames:
    """Reads one or more `.sframe` sections. Raises FormatError if they cannot be joined."""
    inputs, forms, flags, functions = plan.inputs, set(), -1, []
    for section in sections:
        number = inputs.number_of[section]
        file = plan.objects[inputs.sections.file[number]]
        numbered = enumerate(section.relocations, inputs.sections.first_site.item(number))
        sites = {r.offset: (site, r) for site, r in numbered if r.type}
        for position, table in enumerate(_tables(section)):
            forms.add(table.form)
            flags &= table.flags
            for record in (record for record in table.records if record.offset in sites):
                site, relocation = sites.pop(record.offset)
                row = plan.arch.relocations.get(relocation.type)
                shape = row and (row.operand, row.base, row.size)
                if shape != (Operand.SYMBOL, Base.PLACE, table.form.start_size):
                    raise UnsupportedFormat(f"{section} has a relocation of an unusual type")
                symbol = file.symbols[relocation.symbol]
                code, offset = file.section_of(symbol), symbol.value + relocation.addend
                functions.append(Function(record.description, site, code, offset, not position))
        if sites:
            raise UnsupportedFormat(f"{section} has a relocation that is not for a function")
    if len(forms) != 1:
        raise UnsupportedFormat("the objects' .sframe sections differ in version or ABI")
    return InputSFrames(forms.pop(), flags, functions)


def _tables(section: Section) -> Iterator[SFrame]:
    offset = 0
    while section.data[offset:].strip(b"\0"):
        table = read_sframe(str(section), section.data, offset)
        yield table
        offset = align_up(table.end, section.align)
