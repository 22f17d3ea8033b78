"""The planner's layout provider. It gives each address as a range that covers every correct
linker."""

from collections.abc import Iterable
from functools import cached_property, reduce
from operator import or_

from linkmodel.formats.elf.abi import SFRAME, SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.formats.script.syntax import InputRule, OutputRule
from linkmodel.link.plan import Plan
from linkmodel.link.script.layout_provider import LayoutProvider, Room, Shape, room_of
from linkmodel.link.script.matching import flags_of
from linkmodel.link.script.ranges import ANY, Number, any_of, apply, between, high, low, widened
from linkmodel.link.script.tables import UNLOADED
from linkmodel.link.script_plan import Member
from linkmodel.link.symbols import ResolvedSymbol

_TABLE_ROOM, _ROOM_PER_ENTRY = 0x400, 0x80
_TABLE_ALIGN = 0x40
_MOST_SEGMENTS = 32


def is_rewritten(member: Member) -> bool:
    """Whether a linker may merge the section with others, or leave out parts of it."""
    if not isinstance(member, Section):
        return False
    is_unwinding = is_eh_frame(member) or member.name.startswith((SFRAME, ".ARM.exidx"))
    is_packed = member.is_compressed or member.name.startswith(".stab")
    return is_mergeable(member) or is_unwinding or is_packed


def most_room(member: Member) -> int:
    """The most bytes that it may take, with padding. Each merged entry may keep the section's
    alignment."""
    growth = member.align if is_rewritten(member) else 1
    return member.size * growth + member.align - 1


class Sketch(LayoutProvider):
    unknown: Number = ANY

    def __init__(self, plan: Plan) -> None:
        self.plan, self.script = plan, plan.script
        self.addresses: dict[Member, Number] = {}

    @cached_property
    def table_room(self) -> int:
        """An upper bound on the size of all the linker's synthetic sections."""
        entries = len(self.plan.inputs.sites.type) + len(self.plan.symbols)
        copies = sum(t.definition.size for t in self.plan.symbols.values() if t.preemptible)
        return _TABLE_ROOM + _ROOM_PER_ENTRY * entries + copies

    @cached_property
    def orphan_room(self) -> int:
        room = sum(most_room(m) for m in self.script.orphans if m.size and flags_of(m) & SHF.ALLOC)
        return room + (self.table_room if self.script.orphan_tables else 0)

    def either(self, ours: Number, *others: Number) -> Number:
        return any_of(ours, *others)

    def after_orphans(self, dot: Number, is_load_address: bool = False) -> Number:
        return widened(dot, self.orphan_room)

    def headers_size(self) -> Number:
        elf = self.plan.arch.elf
        size = between(elf.ehdr.size, elf.ehdr.size + _MOST_SEGMENTS * elf.phdr.size, elf.phdr.size)
        return any_of(0, size) if self.plan.command.is_flat else size

    def address_of(self, target: ResolvedSymbol) -> Number:
        definition, section = target.definition, target.definition.section
        if section and (is_rewritten(section) or section.may_shrink) and definition.value:
            return ANY
        return apply("+", self.addresses.get(section or definition, ANY), definition.value)

    def shape(self, output: OutputRule) -> Shape:
        script, members = self.script, self.script.members(output)
        sure = [member for member in members if self.is_sure(member) and member.size]
        rules = [script.contents[rule] for rule in output.input_rules]
        possible = [member for each in rules for member in each.candidates]
        possible += script.joiners.get(output, ())
        tables = [name for each in rules for name in each.tables] + script.joining_tables(output)
        has_tables = not set(UNLOADED).issuperset(tables)

        aligns = [max((member.align for member in each), default=1) for each in (sure, possible)]
        aligns += [_TABLE_ALIGN] if has_tables else []
        aligns += (
            each.get(m, 1) for each in (script.other_aligns, script.own_aligns) for m in members
        )
        aligns += (script.spills[m].get(output, 1) for m in possible if m in script.spills)
        members = members or [member for member in possible if member in script.spills]
        flags = reduce(or_, map(flags_of, members), 0)
        if flags & SHF.TLS:  # Rule structure.tls: the first has the alignment of all.
            aligns.append(self.tls_align)
        if output.kind == "unallocated":
            flags &= ~SHF.ALLOC
        elif has_tables or not (members or tables):
            flags |= SHF.ALLOC
        room = room_of(_kinds(members)) if sure else room_of(_kinds(possible))
        room = Room.IN_FILE if room is Room.NONE and tables else room
        size = sum(member.size for member in sure if not _may_shrink(member))
        return Shape(any_of(aligns[0], max(aligns)), room, flags, size)

    @cached_property
    def tls_align(self) -> int:
        return max((s.align for s in self.plan.live if s.flags & SHF.TLS), default=1)

    def is_sure(self, member: Member) -> bool:
        """Whether every linker places it here in one piece, and does not fold or drop it."""
        command = self.plan.command
        if member in self.script.spills:
            return False
        if not isinstance(member, Section):
            return not command.gc_sections
        may_fold = command.icf != "none" and not member.flags & SHF.WRITE
        return member in self.script.homes and not (is_rewritten(member) or may_fold)

    def lay(self, rule: InputRule, dot: Number, fill: bytes | None) -> Number:
        contents = self.script.contents[rule]
        ordered = contents.candidates if contents.is_ordered else ()
        loose = () if contents.is_ordered else contents.candidates
        end = widened(dot, self.table_room if contents.tables else 0)
        for member in ordered:
            end = self.lay_member(member, end)
        end = self.lay_loose(loose, end)
        self.addresses |= dict.fromkeys(loose, between(low(dot), high(end)))
        return end

    def lay_member(self, member: Member, dot: Number) -> Number:
        """Places one input, and returns its end."""
        self.addresses[member] = start = self.start_of(member, dot)
        if not self.is_sure(member):
            return widened(dot, self.most_room(member))
        if not member.size:  # Not every linker aligns an empty section.
            return any_of(dot, start)
        return apply("+", start, between(0, member.size) if _may_shrink(member) else member.size)

    def start_of(self, member: Member, dot: Number) -> Number:
        start = apply("ALIGN", dot, member.align)
        other = self.script.other_aligns.get(member)
        return any_of(start, apply("ALIGN", dot, other)) if other else start

    def most_room(self, member: Member) -> int:
        """The most bytes that it may take, including any alignment that only some linkers give
        it."""
        spilled = max(self.script.spills.get(member, {}).values(), default=0)
        return most_room(member) + max(self.script.other_aligns.get(member, 0), spilled)

    def lay_loose(self, members: Iterable[Member], dot: Number) -> Number:
        """Places inputs whose order is not known, and returns their end."""
        for member in members:
            least = member.size if self.is_sure(member) and not _may_shrink(member) else 0
            dot = apply("+", dot, between(least, self.most_room(member)))
        return dot

    def end(self, output: OutputRule, implied: Number, fill: bytes | None) -> Number:
        script = self.script
        slack = sum(map(self.most_room, script.joiners.get(output, ())))
        slack += self.table_room if script.joining_tables(output) else 0
        is_tls = any(flags_of(member) & SHF.TLS for member in script.members(output))
        return widened(implied, slack + (self.tls_align - 1 if is_tls else 0))


def _kinds(members: Iterable[Member]) -> list[tuple[int, int]]:
    filled = (member for member in members if member.size)
    return [(m.type if isinstance(m, Section) else SHT.NOBITS, flags_of(m)) for m in filled]


def _may_shrink(member: Member) -> bool:
    return isinstance(member, Section) and member.may_shrink
