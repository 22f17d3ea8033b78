"""Checks `.sframe` in an output of `-r`, if the linker merged the inputs' tables into one."""

from collections.abc import Sequence

from linkmodel.formats.elf.abi import SFRAME
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.sframe import HEADER, read_sframe
from linkmodel.formats.errors import FormatError
from linkmodel.link.columns import numbers
from linkmodel.link.sframes import read_input_sframes
from linkspec.backends.elf.audit.offsets.finder import Finder
from linkspec.backends.elf.audit.offsets.hosts import Place
from linkspec.backends.elf.audit.offsets.search import Search
from linkspec.backends.elf.audit.offsets.sites import Sites
from linkspec.backends.elf.audit.ownership import checked
from linkspec.backends.elf.audit.relocatable.relocations import PartialReader
from linkspec.backends.elf.audit.sframe import RULE, check_header
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Code, Reason


def is_joined(finder: Finder, sections: Sequence[Section]) -> bool:
    """Whether the tables were merged. If they were only concatenated, the output starts with
    one."""
    hosts = finder.hosts.named[SFRAME]
    return len(hosts) == 1 and not any(finder.fits(s, Place(hosts[0], 0)) for s in sections)


def check_sframe(reader: PartialReader, search: Search, sections: Sequence[Section]) -> Faults:
    plan, (host,) = reader.plan, search.finder.hosts.named[SFRAME]
    try:
        inputs = read_input_sframes(plan, sections)
    except FormatError as why:
        yield Reason(Code.UNCHECKED_TABLE, f"{SFRAME} is unchecked: {why}", SFRAME)
        return
    try:
        table = read_sframe(SFRAME, host.data)
    except FormatError as error:
        yield Fault(RULE, "damaged", str(error))
        return
    yield from check_header(inputs, table)
    yield checked(host.offset, HEADER.size, in_file=True)

    relocations = {each.offset: each for each in host.relocations if each.type}
    listed = {}
    for record in table.records:
        if relocation := relocations.get(record.offset):
            symbol = reader.output.symbols[relocation.symbol]
            offset = symbol.value + relocation.addend
            listed[symbol.section_number, offset, record.description] = record

    placed, sites = [], []
    for function in inputs.functions:
        code = function.code
        if code is None or code not in plan.live or not function.description.size:
            continue
        if code not in search.firm:
            search.unchecked["their function fits in several places"] += 1
            continue
        home, start = search.firm[code]
        if found := listed.get((home.number, start + function.offset, function.description)):
            low, high = found.rows_span
            yield checked(host.offset + found.offset, table.form.record_size, in_file=True)
            yield checked(host.offset + low, high - low, in_file=True)
            section = plan.inputs.all_sections[plan.inputs.sites.section[function.site]]
            shift = found.offset - plan.inputs.sites.offset.item(function.site)
            placed.append((section, Place(host, shift)))
            sites.append(function.site)
        elif function.is_in_first_table:
            search.checked += 1
            message = (
                f"{code}+{function.offset:#x} has lost its record in {SFRAME}, or it has changed"
            )
            yield search.blame(Fault(RULE, "lacks", message), code)
    if sites:
        at_records = Sites.at(plan.inputs, placed, numbers(sites), [1] * len(sites))
        yield from search.check(at_records, reader.read)
