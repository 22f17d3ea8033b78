"""Gives every section its address by walking the script, in place of `default`."""

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.records import align_up
from linkmodel.formats.elf.write import check_file_size
from linkmodel.formats.script.syntax import Data, InputRule, OutputRule, Statement
from linkmodel.link.emit.layout.script_parts import Parts, assign_parts, parts_of
from linkmodel.link.emit.layout.script_segments import header_sizes, make_segments
from linkmodel.link.emit.layout.segments import (
    check_address_space,
)
from linkmodel.link.emit.places import OutputSection, Place, constant
from linkmodel.link.emit.state import READ_ONLY, WRITABLE, Link
from linkmodel.link.errors import LinkFailed, PermittedError, Unsupported
from linkmodel.link.resolve.init_arrays import init_sections
from linkmodel.link.script.evaluate import Number
from linkmodel.link.script.layout_provider import LayoutProvider, Outcome, Room
from linkmodel.link.script.walk import full_room, walk
from linkmodel.link.script_plan import anchor_of
from linkmodel.link.symbols import ResolvedSymbol

_ACCESS = WRITABLE | SHF.EXECINSTR | SHF.TLS


def lay_out_by_script(link: Link) -> None:
    statements, parts = assign_parts(link)
    unloaded = [section for section in link.sections if not section.is_loaded]
    for size in header_sizes(link):  # Addresses may depend on it, through SIZEOF_HEADERS.
        provider = _LinkLayout(link, parts, size)
        outcome = walk(link.plan, statements, provider)
        wholes = provider.join(statements, outcome)
        link.sections = [*wholes, *unloaded]
        make_segments(link, wholes, size)
    if errors := [error for error in outcome.errors if not isinstance(error, PermittedError)]:
        raise LinkFailed(*errors)
    check_address_space(link)
    for where in outcome.undecided:
        _known(None, where)
    for name, value in outcome.symbols.items():
        link.script_symbols[anchor_of(name)] = _place_of(link, wholes, _known(value, name))
    _find_arrays(link)


def _known(value: Number, what: str) -> int:
    if value is None:
        raise Unsupported(f"a script in which {what} depends on itself, or on what is undefined")
    return value


def _place_of(link: Link, wholes: list[OutputSection], value: int) -> Place:
    """In an output that moves, every symbol must have a section to move with."""
    inside = [whole for whole in wholes if whole.address <= value <= whole.end]
    if not (inside or link.plan.command.is_position_independent):
        return constant(value)
    whole = (inside or wholes)[-1]
    return Place(whole, value - whole.address)


def _find_arrays(link: Link) -> None:
    """The dynamic section gives each array's bounds, and every word between them is called."""
    for array in ("preinit", "init", "fini"):
        if table := link.tables.get(f".{array}_array"):
            first, *_, last = 2 * init_sections(link.plan, array)
            table.address = link.placements[first].first.value
            if link.placements[last].first.value + last.size != table.end:
                raise Unsupported(f"a script that leaves gaps in {table.name}")


class _LinkLayout(LayoutProvider):
    def __init__(self, link: Link, parts: Parts, headers_size: int) -> None:
        self._link, self._parts, self._headers_size = link, parts, headers_size
        self._data: dict[Data, tuple[Number, Number]] = {}

    def fill(self, rule: InputRule, dot: Number) -> Number:
        if dot is not None:
            for part in self._parts[rule]:
                part.address = align_up(dot, part.align)
                dot = part.end
        return dot

    def alignment(self, output: OutputRule) -> int:
        parts = parts_of(output, self._parts)
        if any(part.flags & SHF.TLS for part in parts):  # Rule structure.tls.
            parts = [p for own in self._parts.values() for p in own if p.flags & SHF.TLS]
        return max((part.align for part in parts), default=1)

    def room(self, output: OutputRule) -> Room:
        filled = [part for part in parts_of(output, self._parts) if part.size]
        if any(part.type != SHT.NOBITS for part in filled):
            return Room.IN_FILE
        if filled:
            return Room.PER_THREAD if filled[0].flags & SHF.TLS else Room.IN_MEMORY
        return Room.NONE

    def address_of(self, target: ResolvedSymbol) -> Number:
        return self._link.address_of(target).value

    def headers_size(self) -> int:
        return self._headers_size

    def start(self, output: OutputRule, implied: Number) -> Number:
        """An unknown start is taken as zero, to learn the size on which it may depend."""
        return implied or 0

    def store(self, data: Data, address: Number, value: Number) -> None:
        self._data[data] = address, value

    def join(self, statements: list[Statement], outcome: Outcome) -> list[OutputSection]:
        """The output sections, by address. An empty one is left out."""
        outputs = [s for s in statements if isinstance(s, OutputRule) and not s.discards]
        wholes = [self._whole(output, outcome) for output in outputs]
        filled = [whole for whole in wholes if whole.size]
        filled.sort(key=lambda whole: (whole.address, ~whole.flags & SHF.TLS))
        if not filled:
            raise Unsupported("a script that leaves nothing to load")
        for empty in (whole for whole in wholes if not whole.size):
            before = [whole for whole in filled if whole.address <= empty.address]
            (before or filled[:1])[-1].parts += empty.parts  # Their symbols need a section.
        return filled

    def _whole(self, output: OutputRule, outcome: Outcome) -> OutputSection:
        start, size, load = (_known(n, output.name) for n in outcome.sections[output.name])
        whole = OutputSection(output.name, start, load_address=load)
        whole.size = size if size < 2**63 else 0  # The counter moved back, which is an error.
        whole.parts = parts_of(output, self._parts)
        whole.align = min(self.alignment(output), start & -start or 2**63)
        filled = [part for part in whole.parts if part.size]
        is_in_file = full_room(output, self.room(output)) is Room.IN_FILE
        for part in filled:
            whole.flags |= part.flags & _ACCESS
        whole.flags |= SHF.WRITE if whole.flags & SHF.TLS else 0
        whole.flags = whole.flags or (READ_ONLY if is_in_file else WRITABLE)
        if whole.flags & SHF.EXECINSTR:
            whole.fill = self._link.cpu.nops
        if not is_in_file:
            whole.type = SHT.NOBITS
        elif len({part.type for part in filled} - {SHT.NOBITS}) == 1:
            first = next(part for part in filled if part.type != SHT.NOBITS)
            whole.type, whole.entsize = first.type, first.entsize
            whole.link, whole.info = first.link, first.info
        for part in filled:
            if (part.data and not is_in_file) or (part.name == ".interp" != whole.name):
                raise Unsupported(f"a script that puts {part.name} in {whole.name}")
        if is_in_file:
            check_file_size(whole.size, whole.name)
            whole.parts += [self._datum(s) for s in output.body if isinstance(s, Data)]
        return whole

    def _datum(self, data: Data) -> OutputSection:
        """Rule script.data."""
        address, value = (_known(number, data.where) for number in self._data[data])
        part = OutputSection(data.where, address)
        part.append(value.to_bytes(8, "little")[: data.size])
        return part
