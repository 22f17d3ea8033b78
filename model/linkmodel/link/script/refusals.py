"""The uses of a script that are valid, but that a correct linker may refuse."""

from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import DOT, Insertion, OutputRule, terms_of
from linkmodel.link.errors import LinkError, bad_input
from linkmodel.link.plan import Plan
from linkmodel.link.script.layout_provider import Outcome, Room
from linkmodel.link.script.matching import flags_of, name_of
from linkmodel.link.script.ranges import high, low

Refusal = tuple[str, str]

_PLAIN_TYPES = {SHT.PROGBITS, SHT.NOBITS}
_RELRO = (
    *(".data.rel.ro", ".bss.rel.ro", ".got", ".dynamic", ".ctors", ".dtors", ".jcr"),
    *(".init_array", ".fini_array", ".preinit_array", ".openbsd.randomdata"),
)
_REACH = 1 << 31


def rare_constructs(plan: Plan) -> dict[str, LinkError]:
    """A permitted error for each construct of the script that only some linkers take."""
    return {
        what: bad_input(f"{where}: not every linker takes {what}").permitted()
        for what, where in plan.script.source.extensions.items()
    }


def refusable_statements(plan: Plan) -> Iterator[Refusal]:
    script, source = plan.script, plan.script.source
    yield from _of_insertions(plan)
    for name in script.symbols.final:
        if "OVERLAY" in source.extensions and name.startswith(("__load_start_", "__load_stop_")):
            yield "script.overlay", f"not every linker defines {name} for an OVERLAY"
    for name in (*script.lost_tables, *filter(script.discards_table, [".shstrtab"])):
        yield "script.discard", f"the script leaves no place for {name}"
    if any(DOT in terms_of(bound) for each in source.regions.values() for bound in each[:2]):
        yield "script.memory", "a region depends on the location counter"
    if script.spills:
        yield "script.memory", "a section may fit in none of the regions that it can spill to"
    for output in source.outputs:
        yield from _of_mixed_inputs(plan, output)
    for segment in source.segments:
        if segment.has_file_header or segment.has_program_headers:
            yield "script.segments", f"{segment.where} may leave no room for the headers"
    if source.segments and not any(output.segments for output in source.outputs):
        yield "script.segments", "the script puts no section in a segment"
    reads_headers = "__ehdr_start" in plan.symbols or (plan.needed and plan.command.is_program)
    if source.is_complete and reads_headers and not script.leaves_room_for_headers:
        yield "structure.segments", "the script may leave no room for the headers"


def _of_insertions(plan: Plan) -> Iterator[Refusal]:
    source = plan.script.source
    present = {section.name for section in plan.live if section.size}
    for each in (s for s in source.statements if isinstance(s, Insertion) and s.anchor):
        outputs = [output for output in each.statements if isinstance(output, OutputRule)]
        members = [member for output in outputs for member in plan.script.members(output)]
        names = [each.anchor or "", *(output.name for output in outputs)]
        if each.anchor not in present or each.anchor in map(name_of, members):
            yield "script.insert", f"{each.where}: the output may have no {each.anchor}"
        is_tls = any(flags_of(member) & SHF.TLS for member in members)
        if is_tls or any(name.startswith((*_RELRO, ".tdata", ".tbss")) for name in names):
            yield (
                "structure.relro",
                f"{each.where} may separate the sections that RELRO is to cover",
            )
        if plan.command.non_contiguous_regions:
            yield (
                "script.insert",
                f"{each.where}: lld refuses INSERT with --enable-non-contiguous-regions",
            )


def _of_mixed_inputs(plan: Plan, output: OutputRule) -> Iterator[Refusal]:
    """Inputs that some linker refuses to put in one output section."""
    script, where = plan.script, output.where
    members = script.members(output)
    tables = {name for rule in output.input_rules for name in script.contents[rule].tables}
    tables = set() if output.discards else tables - {output.name}
    types = {member.type for member in members if isinstance(member, Section)}
    types |= {output.type} if output.type else set()
    for flag, kind in ((SHF.TLS, "thread-local"), (SHF.LINK_ORDER, "ordered")):
        if len({flags_of(member) & flag for member in members}) > 1:
            yield "script.placement", f"{where} mixes {kind} sections with others"
    has_odd_table = any(
        name.startswith((".dyn", ".sym", ".str", ".rel", ".hash")) for name in tables
    )
    has_mixed_types = len(types) > 1 and types - _PLAIN_TYPES
    if has_mixed_types or (has_odd_table and members and ".dynbss" not in tables):
        yield "script.section-type", f"{where} mixes sections of several types"
    if any(script.own_aligns.get(member, 0) > member.align for member in members):
        yield "script.subalign", f"{where} may leave an operand unaligned"


def refusable_layouts(plan: Plan, outcome: Outcome) -> Iterator[Refusal]:
    script = plan.script
    filled = {o: e for o, e in outcome.sections.items() if e.is_allocated and e.size != 0}
    for output, (start, size, load_address, _, room, _) in filled.items():
        if max(low(start), low(load_address)) + low(size) >= 1 << 8 * plan.arch.word_size:
            yield "layout.no-overlap", f"{output.name} does not fit in the address space"
        elif room is Room.IN_FILE and low(size) >= _REACH:
            yield "layout.no-overlap", f"{output.name} makes the file too large"
    starts = [low(extent.start) for extent in filled.values()]
    span = max(starts, default=0) - min(starts, default=0)
    if span >= _REACH and any(map(is_eh_frame, plan.live)):
        yield "relocation.overflow", "code may be out of reach of its unwind records"
    for (first, one), (second, other) in pairwise(filled.items()):
        is_shared = set(script.segments.get(first, ())) & set(script.segments.get(second, ()))
        is_back = high(other.start) < low(one.start)
        is_back |= high(other.load_address) < low(one.load_address)
        if is_shared and is_back:
            yield "script.segments", f"{second.name} comes before {first.name}, in one segment"

    def is_thread_local(output: OutputRule) -> bool:
        return any(flags_of(member) & SHF.TLS for member in script.members(output))

    def is_relro(output: OutputRule) -> bool:
        return output.name in _RELRO or is_thread_local(output) or output in outcome.relro

    if _is_split([*filled], is_thread_local, False):
        yield "structure.tls", "the thread-local sections are not adjacent"
    orphans = {*map(name_of, script.orphans), *script.orphan_tables}
    has_orphans = not orphans.isdisjoint((*_RELRO, ".tdata", ".tbss"))
    if plan.command.relro is not False and _is_split([*filled], is_relro, has_orphans):
        yield "structure.relro", "the sections that RELRO is to cover may not be adjacent"


def _is_split(
    outputs: list[OutputRule], belongs: Callable[[OutputRule], bool], has_orphans: bool
) -> bool:
    """Whether the sections that one segment must cover may not be adjacent."""
    return sum(is_own for is_own, _ in groupby(outputs, belongs)) + has_orphans > 1
