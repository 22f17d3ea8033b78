"""Gives every section its address by running a linker script, in place of `default.py`.

`link/script/walk.py` interprets the script. `LinkLayout` tells it the sizes of the inputs, and
records the addresses that it assigns.
"""

from collections import defaultdict

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.records import align_down, align_up
from linkmodel.formats.elf.write import check_file_size
from linkmodel.formats.script.syntax import Data, InputRule, OutputRule
from linkmodel.link.emit.layout.built_in import add_built_in_script, insert_statements
from linkmodel.link.emit.layout.declared_segments import declare_segments
from linkmodel.link.emit.layout.orphans import adopt_orphans
from linkmodel.link.emit.layout.script_parts import Arrangement, assign_parts
from linkmodel.link.emit.layout.script_segments import header_sizes, make_segments
from linkmodel.link.emit.layout.segments import check_address_space, tls_sections
from linkmodel.link.emit.places import OutputSection, Place, constant
from linkmodel.link.emit.state import WRITABLE, Link
from linkmodel.link.errors import LinkFailed, PermittedError, Unsupported
from linkmodel.link.resolve.init_arrays import init_sections
from linkmodel.link.script.evaluate import Value
from linkmodel.link.script.layout_provider import (
    Extent,
    LayoutProvider,
    Outcome,
    Room,
    Shape,
    room_of,
)
from linkmodel.link.script.ranges import Number, low
from linkmodel.link.script.walk import walk
from linkmodel.link.script_plan import anchor_of
from linkmodel.link.symbols import ResolvedSymbol

_ACCESS = WRITABLE | SHF.EXECINSTR | SHF.TLS


def lay_out_by_script(link: Link) -> None:
    source, command = link.plan.script.source, link.plan.command
    arrangement, orphans = assign_parts(link)
    if source.is_complete:
        adopt_orphans(link, arrangement, orphans)
    else:
        add_built_in_script(link, arrangement, orphans)
    insert_statements(link, arrangement)
    placed = set(link.parts.values())
    others = [s for s in link.sections if not s.is_loaded and s not in placed]
    provider = LinkLayout(link, arrangement)
    for provider.size_of_headers in header_sizes(link):  # SIZEOF_HEADERS may move sections.
        outcome = walk_or_fail(link, provider)
        wholes = provider.join(outcome)
        loaded = [whole for whole in wholes.values() if whole.is_loaded]
        loaded.sort(key=lambda whole: (whole.address, ~whole.flags & SHF.TLS))
        link.sections = [*loaded, *(w for w in wholes.values() if not w.is_loaded), *others]
        if source.segments:
            declare_segments(link, wholes, outcome, provider.size_of_headers)
        else:
            protected = [
                wholes[o] for o in outcome.relro if o in wholes and command.relro is not False
            ]
            make_segments(link, loaded, provider.size_of_headers, protected)
    check_address_space(link)
    for name, value in outcome.symbols.items():
        link.script_symbols[anchor_of(name)] = _place_of(link, name, value)
    _find_arrays(link)


def walk_or_fail(link: Link, provider: "LinkLayout") -> Outcome:
    outcome = walk(link.plan, provider.arrangement.statements, provider)
    errors = [error for error in outcome.errors if not isinstance(error, PermittedError)]
    # An overlap can be deliberate only in a user's script.
    if not link.plan.script.source.is_complete:
        errors += (error for error in outcome.errors if error.rule == "layout.no-overlap")
    if link.plan.script.spills and any(error.rule == "script.memory" for error in errors):
        raise Unsupported("sections that spill from a full region")
    if errors:
        raise LinkFailed(*errors)
    link.script_choices = {**link.plan.script.choices, **outcome.choices}
    return outcome


def _place_of(link: Link, name: str, value: Value) -> Place:
    """The place of a script's symbol. In a PIE or a library it must be relative to a section."""
    address, loaded = low(value.number), [section for section in link.sections if section.is_loaded]
    inside = [whole for whole in loaded if whole.address <= address <= whole.end]
    is_place = inside and name not in link.plan.script.symbols.numbers
    if not (is_place or link.plan.command.is_position_independent):
        return constant(address)
    named = [whole for whole in inside if value.base and whole.name == value.base.section]
    whole = (named or inside or loaded)[-1]
    return Place(whole, address - whole.address)


def _find_arrays(link: Link) -> None:
    """Finds where the script has put the init and fini arrays, for the dynamic section. They must
    have no gaps, because the loader calls every word."""
    for array in ("preinit", "init", "fini"):
        table = link.tables.get(f".{array}_array")
        if table and link.plan.script.places(table.name):
            sections = [section for section in init_sections(link.plan, array) if section.size]
            first, last = link.placements[sections[0]], link.placements[sections[-1]]
            table.address = first.anchor.address + min(first.offsets)
            if last.anchor.address + min(last.offsets) + sections[-1].size != table.end:
                raise Unsupported(f"a script that leaves gaps in {table.name}")


class LinkLayout(LayoutProvider):
    """The walk's view of this link. Every number is exact here, so `low` only narrows a type."""

    def __init__(self, link: Link, arrangement: Arrangement) -> None:
        self.link, self.arrangement, self.size_of_headers = link, arrangement, 0
        self._tls_align = max((part.align for part in tls_sections(link)), default=1)
        self.begin()

    def begin(self) -> None:
        self.stored: defaultdict[OutputRule, list[OutputSection]] = defaultdict(list)
        """For each output section, the parts that hold its data statements and its filled gaps."""
        runs = self.arrangement.runs.items()
        self._taken = [
            self._pages(o.address, room) for o, room in runs if isinstance(o.address, int)
        ]

    def shape(self, output: OutputRule) -> Shape:
        parts, flags = self.arrangement.parts_of(output), 0
        filled = [part for part in parts if part.size]
        for part in filled or parts:
            flags |= part.flags & (_ACCESS | self.link.cpu.large_flag)
        align = max((part.align for part in parts), default=1)
        if flags & SHF.TLS:  # Rule structure.tls.
            flags, align = flags | SHF.WRITE, self._tls_align
        if not parts:
            is_constant = any(isinstance(statement, Data) for statement in output.body)
            flags = SHF.ALLOC if is_constant or output.kind == "readonly" else WRITABLE
        if output.kind == "unallocated":
            flags &= ~SHF.ALLOC
        return Shape(align, room_of((part.type, part.flags) for part in filled), flags)

    def start(self, output: OutputRule, implied: Number) -> Number:
        """In the built-in script, a segment skips the pages of sections with fixed addresses."""
        self._output, start = output, low(implied)
        if output.address is None and output in self.arrangement.runs:
            room = self.arrangement.runs[output]
            while taken := next((t for t in self._taken if _overlap(t, start, room)), None):
                start = align_up(taken.stop, low(self.shape(output).align))
            self._taken.append(self._pages(start, room))
        return start

    def _pages(self, start: int, size: int) -> range:
        page = self.link.page_size if self.link.plan.command.is_paged else 1
        return range(align_down(start, page), align_up(start + size, page) if page > 1 else start)

    def lay(self, rule: InputRule, dot: Number, fill: bytes | None) -> Number:
        return self._lay_parts(self.arrangement.parts[rule], low(dot), fill)

    def end(self, output: OutputRule, implied: Number, fill: bytes | None) -> Number:
        return self._lay_parts(self.arrangement.last_parts[output], low(implied), fill)

    def _lay_parts(self, parts: list[OutputSection], dot: int, fill: bytes | None) -> int:
        for part in parts:
            part.address = align_up(dot, part.align)
            self.pad(dot, part.address, fill)
            dot = part.end
        return dot

    def pad(self, start: Number, end: Number, fill: bytes | None) -> None:
        """Rule script.fill."""
        if fill and (size := low(end) - low(start)):
            check_file_size(size, self._output.name)
            self._store(low(start), (fill * (size // len(fill) + 1))[:size])

    def store(self, data: Data, address: Number, value: Number) -> Number:
        """Rule script.data."""
        self._store(low(address), low(value).to_bytes(8, "little")[: data.size])
        return address

    def _store(self, address: int, data: bytes) -> None:
        part = OutputSection("", address)
        part.append(data)
        self.stored[self._output].append(part)

    def address_of(self, target: ResolvedSymbol) -> Number:
        if target.definition.anchor:
            raise Unsupported(f"a script's use of {target.name}, which the linker defines")
        return self.link.address_of(target).value

    def headers_size(self) -> int:
        return 0 if self.link.plan.command.is_flat else self.size_of_headers

    def join(self, outcome: Outcome) -> dict[OutputRule, OutputSection]:
        """Returns the output sections, without the empty ones."""
        wholes = {output: self.whole(output, extent) for output, extent in outcome.sections.items()}
        filled = [whole for whole in wholes.values() if whole.size and whole.is_loaded]
        if not filled:
            raise Unsupported("a layout that has nothing to load")
        filled.sort(key=lambda whole: whole.address)
        for empty in (whole for whole in wholes.values() if not whole.size):
            before = [whole for whole in filled if whole.address <= empty.address]
            (before or filled[:1])[-1].parts += empty.parts  # Their symbols need a section.
        return {output: whole for output, whole in wholes.items() if whole.size}

    def whole(self, output: OutputRule, extent: Extent) -> OutputSection:
        """Makes one output section from its parts and the extent that the walk has given it."""
        start, size, load_address, align = map(low, extent[:4])
        whole = OutputSection(output.name, start, size=size, load_address=load_address)
        whole.flags, whole.parts = self.shape(output).flags, self.arrangement.parts_of(output)
        whole.align = min(align, start & -start or align)
        if whole.flags & SHF.EXECINSTR:
            whole.fill = self.link.cpu.nops
        filled = [part for part in whole.parts if part.size and part.type != SHT.NOBITS]
        if len({part.type for part in filled}) == 1:
            first = filled[0]
            whole.type, whole.entsize = first.type, first.entsize
            whole.link, whole.info = first.link, first.info
        is_in_file = extent.room is Room.IN_FILE
        whole.type = (output.type or whole.type) if is_in_file else SHT.NOBITS
        for part in filled:
            if not is_in_file or (part.name == ".interp" and whole.name != ".interp"):
                raise Unsupported(f"a script that puts {part.name} in {whole.name}")
        if is_in_file:
            check_file_size(whole.size, whole.name)
            whole.parts += self.stored[output]
        return whole


def _overlap(taken: range, start: int, size: int) -> bool:
    return max(taken.start, start) < min(taken.stop, start + size)
