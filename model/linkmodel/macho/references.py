"""Turning an object's relocations into references between atoms.

A Mach-O relocation has no addend field. The addend is in the bytes that are patched, or on arm64 in
an ADDEND relocation that comes first. A difference is a pair too, with SUBTRACTOR first.
"""

from collections.abc import Iterator

from linkmodel.arch.immediate import signed
from linkmodel.formats.errors import FormatError
from linkmodel.formats.stream import Stream
from linkmodel.link.errors import Unsupported
from linkmodel.macho.abi import LC, RELOCATION_NAMES
from linkmodel.macho.atoms import Location, Object, Reference, Use
from linkmodel.macho.cpus import CODE
from linkmodel.macho.file import LINKEDIT_DATA, MachO, Relocation, Section


def read_object(file: MachO) -> Object:
    """Raises FormatError or Unsupported."""
    obj = Object(file)
    for number, section in enumerate(file.sections, 1):
        if section in obj.atoms:
            for relocation, before in _with_prefixes(file, section):
                _add_reference(obj, number, relocation, before)
    _add_hints(obj)
    for atom in (atom for atoms in obj.atoms.values() for atom in atoms):
        atom.references.sort(key=lambda reference: reference.offset)
        mask = bytearray(b"\xff" * len(atom.data))
        for offset, size, free in CODE[file.cpu].free_bits(atom):
            if not 0 <= offset <= len(mask) - size:
                raise FormatError(f"{file.name}: a relocation lies outside {atom}")
            kept = int.from_bytes(mask[offset : offset + size], "little") & ~free
            mask[offset : offset + size] = kept.to_bytes(size, "little")
        atom.mask = bytes(mask)
    return obj


def type_name(file: MachO, relocation: Relocation) -> str:
    names = RELOCATION_NAMES[file.cpu]
    return names[relocation.type] if relocation.type < len(names) else f"type {relocation.type}"


def _with_prefixes(file: MachO, section: Section) -> Iterator[tuple[Relocation, Relocation | None]]:
    """Each relocation, with the ADDEND or SUBTRACTOR that comes before it, if there is one."""
    entries = iter(section.relocations)
    for relocation in entries:
        if not type_name(file, relocation).endswith(("_ADDEND", "_SUBTRACTOR")):
            yield relocation, None
        elif (second := next(entries, None)) and second.offset == relocation.offset:
            yield second, relocation
        else:
            raise FormatError(f"{file.name}: {type_name(file, relocation)} lacks its second half")


def _add_reference(
    obj: Object, number: int, relocation: Relocation, before: Relocation | None
) -> None:
    file, size = obj.file, relocation.size
    section, name = file.sections[number - 1], type_name(file, relocation)
    row = CODE[file.cpu].RELOCATIONS.get(name)
    if row is None:
        what = "thread-local variables" if "TLV" in name else f"the relocation {name}"
        raise Unsupported(f"{what}, in {file.name}")
    use, place = row.use, section.address + relocation.offset
    stored = section.data[relocation.offset : relocation.offset + size]
    addend = int.from_bytes(stored, "little", signed=True) + row.bias if row.stores_addend else 0
    minus = None
    if before and type_name(file, before).endswith("_ADDEND"):
        addend = signed(before.number, 24)
    elif before:
        if not before.is_external:
            raise Unsupported(f"a difference from a section, in {file.name}")
        name, use, minus = type_name(file, before), Use.DIFFERENCE, _named(obj, before)[0]
    if use is not Use.DIFFERENCE and size != (8 if use is Use.POINTER else 4):
        raise Unsupported(f"{name} of {size} bytes, in {file.name}")
    target: Location | str
    if relocation.is_external:
        target, label = _named(obj, relocation)
    # It names a section, and the field holds the value for the object's own addresses.
    elif row.stores_addend and use is not Use.GOT:
        address = addend + (place + size if relocation.is_relative else 0)
        target, addend = Location(*obj.location(relocation.number, address)), 0
        label = file.sections[relocation.number - 1].name
    else:
        raise Unsupported(f"{name} against a section, in {file.name}")
    atom, offset = obj.location(number, place)
    reference = Reference(offset, size, name, use, target, label, addend, minus, row.bias)
    atom.references.append(reference)


def _named(obj: Object, relocation: Relocation) -> tuple[Location | str, str]:
    if relocation.number >= len(obj.file.symbols):
        raise FormatError(f"{obj.file.name}: a relocation names a symbol that does not exist")
    symbol = obj.file.symbols[relocation.number]
    return symbol.name if symbol.is_external else obj.place_of(symbol), symbol.name


def _add_hints(obj: Object) -> None:
    """Reads the linker optimisation hints: the instruction sequences that a linker may shorten."""
    file = obj.file
    offset, size = file.fields(LINKEDIT_DATA, LC.LINKER_OPTIMIZATION_HINT) or (0, 0)
    table = Stream(f"{file.name}: the table of hints", file.part(offset, size, "a hint"))
    while table.has_more and (kind := table.leb()):
        addresses = [table.leb() for _ in range(table.leb())]
        for number, section in enumerate(file.sections, 1):
            if addresses and section.is_code and 0 <= addresses[0] - section.address < section.size:
                atom, _ = obj.location(number, addresses[0])
                atom.hints.append((kind, tuple(address - atom.address for address in addresses)))
