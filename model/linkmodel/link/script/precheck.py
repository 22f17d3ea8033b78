"""The errors that a script is bound to meet, and those that it may meet, whoever links it.

The script is walked three times. The first walk takes all that a linker may choose as unknown, so
its errors are certain. The others suppose a linker that takes the least room and the most.
"""

from collections.abc import Iterator

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import STT
from linkmodel.formats.script.syntax import InputRule, OutputRule
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.uses import Uses
from linkmodel.link.script.evaluate import Number, apply
from linkmodel.link.script.layout_provider import LayoutProvider, Room, room_of
from linkmodel.link.script.matching import is_flexible
from linkmodel.link.script.symbols import used_names
from linkmodel.link.script.walk import walk
from linkmodel.link.script_plan import Member
from linkmodel.link.symbols import Kind, ResolvedSymbol

_HEADERS_SIZES = (0x78, 0x400)
_TABLE_ROOM, _ROOM_PER_ENTRY = 0x400, 0x80


def precheck(plan: Plan) -> tuple[list[LinkError], int]:
    """The errors, and a bound that no address and no script's symbol is likely to exceed."""
    statements = plan.script.source.statements
    if plan.script.source.skipped:
        return [], 1 << 63
    if not statements:
        return [], 0
    sure, least, most = (
        walk(plan, statements, _Sketch(plan, slack, is_roomy))
        for slack, is_roomy in ((None, False), (0, False), (unplaced_room(plan), True))
    )
    full = [e for e in least.errors if e.rule == "script.memory" and e in most.errors]
    certain = [*sure.errors, *(full if plan.command.icf == "none" else ())]
    permitted_errors = [e.permitted() for e in (*least.errors, *most.errors) if e not in certain]
    values = [apply("+", start, size) for start, size, _ in most.sections.values()]
    values += [v for n, v in most.symbols.items() if plan.symbols[n].definition.kind is Kind.LINKER]
    return [*certain, *permitted_errors], max(filter(None, values), default=0)


def check_script(plan: Plan, uses: Uses) -> Iterator[LinkError]:
    for use in uses.where(lambda use: use.target.definition.section in plan.script.discarded):
        if use.is_at_run_time:
            why = "is in a section that the script discards"
            yield use.error(ErrorKind.DISCARDED, why, rule="script.discard")
    for name, assignment in plan.script.symbols.final.items():
        # The manual calls this a duplicate, though today's linkers let the script win.
        if (losers := plan.symbols[name].losers) and name not in used_names(assignment):
            message = f"{assignment.where} assigns {name}, which {losers[0].file} defines"
            yield PermittedError(ErrorKind.DUPLICATE, "script.assignment", message, name)


def unplaced_room(plan: Plan) -> int:
    """Enough for the orphans, for what need not be collected, and for the linker's tables."""
    script, command = plan.script, plan.command
    inputs: list[Member] = [s for file in plan.objects for s in file.sections if s.is_loaded]
    inputs += [t.definition for t in plan.symbols.values() if t.definition.kind is Kind.COMMON]
    unplaced = (m for m in inputs if m not in script.homes and m not in script.discarded)
    room = sum(member.size + member.align for member in unplaced if member.size)
    relocations = [r for section in plan.live if section.is_loaded for r in section.relocations]
    operands = {plan.arch.relocations[relocation.type].operand for relocation in relocations}
    if (
        plan.is_dynamic
        or command.eh_frame_hdr
        or command.build_id
        or command.package_metadata
        or plan.properties.asked
        or operands - {Operand.SYMBOL, Operand.CALL, Operand.NONE, Operand.PAIRED}
        or any(s.type == STT.GNU_IFUNC for file in plan.objects for s in file.symbols)
    ):
        room += _TABLE_ROOM + _ROOM_PER_ENTRY * (len(relocations) + len(plan.symbols))
    return room + sum(target.definition.size for target in plan.copied)


class _Sketch(LayoutProvider):
    """A linker that adds `slack` bytes of its own wherever it may. None is any number of them."""

    def __init__(self, plan: Plan, slack: Number, is_roomy: bool) -> None:
        self._plan, self._script, self._slack, self._is_roomy = plan, plan.script, slack, is_roomy
        self._addresses: dict[Member, Number] = {}

    def fill(self, rule: InputRule, dot: Number) -> Number:
        members, is_ordered, is_exact = self._script.contents[rule]
        dot = dot if is_exact else self.after_orphans(dot)
        for member in members:
            if not is_ordered:
                dot = apply("+", dot, (member.align - 1) * self._is_roomy)
            self._addresses[member] = dot = apply("ALIGN", dot, member.align if is_ordered else 1)
            dot = apply("+", dot, member.size if self._is_roomy or not is_flexible(member) else 0)
        return dot

    def alignment(self, output: OutputRule) -> Number:
        align = max((member.align for member in self._script.members(output)), default=1)
        return align if self._script.is_exact(output) else self.choice(align)

    def room(self, output: OutputRule) -> Room:
        room = room_of(self._script.members(output))
        may_have_more = self._slack != 0 and not self._script.is_exact(output)
        return Room.IN_FILE if room is Room.NONE and may_have_more else room

    def address_of(self, target: ResolvedSymbol) -> Number:
        definition = target.definition
        if definition.kind is Kind.ABSOLUTE:
            return definition.value
        return apply("+", self._addresses.get(definition.section or definition), definition.value)

    def headers_size(self) -> Number:
        return self.choice(_HEADERS_SIZES[self._is_roomy])

    def choice(self, ours: Number) -> Number:
        return None if self._slack is None else ours

    def after_orphans(self, dot: Number) -> Number:
        return apply("+", dot, self._slack)

    def end(self, output: OutputRule, implied: Number) -> Number:
        return self.after_orphans(implied) if output in self._script.open_ended else implied
