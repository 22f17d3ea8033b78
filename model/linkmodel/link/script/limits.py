"""Scripts that can be read, but that linkers carry out in different ways. Each is named."""

from collections.abc import Iterator, Mapping

from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.script.syntax import Assertion, InputRule, Query, Script, terms, terms_of
from linkmodel.link.errors import LinkFailed, Unknown, UnknownKind, bad_input
from linkmodel.link.options.command import Command, Output
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.init_arrays import is_reversed
from linkmodel.link.resolve.linker_defined import bounded_section
from linkmodel.link.script.layout_provider import Room
from linkmodel.link.script.matching import Match, first_match, name_of, named_files
from linkmodel.link.script.symbols import assignments, used_names
from linkmodel.link.script.walk import full_room
from linkmodel.link.script_plan import SYMBOL_RULES, Member
from linkmodel.link.symbols import Kind

_ARRAYS: dict[int, str] = {SHT[f"{a.upper()}_ARRAY"]: a for a in ("preinit", "init", "fini")}
_MADE_WITHOUT_A_SCRIPT = ("_GLOBAL_OFFSET_TABLE_", "_DYNAMIC", "_TLS_MODULE_BASE_")


def text_limits(command: Command, script: Script) -> Iterator[str]:
    """What can be told from the script alone."""
    if command.output is Output.RELOCATABLE and (script.statements or script.has_sections):
        yield "a linker script together with -r"
    if script.has_sections and command.image_base is not None:
        yield "an image base together with SECTIONS"
    if script.has_sections and command.section_starts:
        yield f"an address for {command.section_starts[0][0]} together with SECTIONS"
    if script.regions and not script.has_sections:
        yield "MEMORY without SECTIONS"
    assigned = {assignment.name for assignment in assignments(script)}
    for name, symbol, _ in map(parse_defsym, command.defsym):
        if symbol in assigned:
            yield f"--defsym {name} to {symbol}, which a script assigns"
    names = [output.name for output in script.outputs if not output.discards]
    for statement, output in script.flattened():
        asked = [term for term in terms(statement) if isinstance(term, Query)]
        if output and output.discards:
            yield f"{statement.where} is a statement inside /DISCARD/"
        for function, name in asked:
            is_unknown = function == "CONSTANT" and name not in ("MAXPAGESIZE", "COMMONPAGESIZE")
            if is_unknown or (function in ("ADDR", "SIZEOF", "LOADADDR") and name not in names):
                yield f"{statement.where} asks for {function}({name}), not described"
            if function in ("ORIGIN", "LENGTH"):
                yield from _of_region(script, statement.where, name)
    for described in script.outputs:
        if names.count(described.name) > 1:
            yield f"{described.where} describes {described.name} more than once"
        for name in filter(None, (described.region, described.load_region)):
            yield from _of_region(script, described.where, name)
    earlier: list[Query] = []
    for name, region in script.regions.items():
        if any(term not in earlier for bound in region for term in terms_of(bound)):
            yield f"the region {name}, whose bounds are not plain numbers"
        earlier += [Query("ORIGIN", name), Query("LENGTH", name)]


def _of_region(script: Script, where: str, name: str) -> Iterator[str]:
    if name not in script.regions:  # GNU ld only warns.
        yield f"{where} names the region {name}, which is not declared"


def use_limits(plan: Plan, matches: Mapping[Member, Match]) -> Iterator[Unknown]:
    for what in _of_liveness(plan, matches):
        yield Unknown(UnknownKind.SCRIPT, what, is_confined=False)
    for what in (*_of_names(plan), *_of_inputs(plan, matches), *_of_outputs(plan, matches)):
        yield Unknown(UnknownKind.SCRIPT, what)


def _of_liveness(plan: Plan, matches: Mapping[Member, Match]) -> Iterator[str]:
    """These leave it open what is in the output at all."""
    script, command = plan.script, plan.command
    for member in plan.members:
        if (late := script.symbols.final.get(member.symbol or "")) and not late.is_provided:
            yield f"{late.where} assigns {late.name}, which {member.file.name} defines too"
    for target in plan.exports if script.discarded else ():
        if target.definition.section in script.discarded:
            yield f"the export of {target.name} from a section that the script discards"
    for file in sorted(named_files(script.source) - {file.name for file in plan.objects}):
        yield f"a script's pattern for {file}, which is not among the objects"
    if not (command.gc_sections and script.replaces_default):
        return
    if command.is_program and not command.entry:
        yield "--gc-sections under a script without ENTRY"
    for section in plan.live:
        is_table = section.type in _ARRAYS or is_reversed(section)
        is_run = is_table or section.name in (".init", ".fini")
        if is_run and not (section in matches and matches[section].rule.keeps):
            yield f"{section} under --gc-sections and -T, without KEEP"


def _of_names(plan: Plan) -> Iterator[str]:
    script = plan.script
    for statement in () if script.lays_out else script.source.statements:
        is_placed = (script.symbols.before.get(name) for name in used_names(statement))
        if isinstance(statement, Assertion) and any(t and not t.is_constant for t in is_placed):
            yield f"{statement.where} needs addresses for an assertion, without SECTIONS"
    for name, target in script.symbols.before.items():
        if target.definition.is_thread_local or target.definition.section in script.discarded:
            yield f"a script's use of {name}, which is thread-local or discarded"
    for name, target in plan.symbols.items():
        is_made = target.definition.kind is Kind.LINKER and target.rule not in SYMBOL_RULES
        if not (is_made and script.replaces_default) or name in _MADE_WITHOUT_A_SCRIPT:
            continue
        if name == plan.arch.global_pointer and target.weak_reference:
            continue  # Any value serves, and so does zero from a linker that leaves it undefined.
        if name == "__ehdr_start" and script.leaves_room_for_headers:
            continue
        if not (bounded := bounded_section(name)):
            yield f"{name} under -T, where only some linkers define it unless the script does"
        elif any((name_of(m) == bounded) != (o.name == bounded) for m, o in script.homes.items()):
            yield f"{name}, where the script mixes {bounded} with other sections"


def _of_inputs(plan: Plan, matches: Mapping[Member, Match]) -> Iterator[str]:
    script, command = plan.script, plan.command
    if len({matches[s].rule if s in matches else None for s in plan.live if is_eh_frame(s)}) > 1:
        yield "a script that parts the .eh_frame sections"
    for section in plan.live if script.replaces_default else ():
        match, array = matches.get(section), _ARRAYS.get(section.type)
        home = match.output.name if match else section.name
        if is_reversed(section) and (not match or home in (".init_array", ".fini_array")):
            yield f"{section}, which only some linkers turn round into an array"
        if array and home != f".{array}_array" and (plan.is_dynamic or not match):
            yield f"{section} outside an output section named .{array}_array"
        if not section.is_loaded and home != section.name:
            yield f"{section}, which is not loaded, in an output section of another name"
        if script.is_noload(section) and (section.relocations or section.flags & SHF.TLS):
            yield f"{section}, with relocations or thread-local, under NOLOAD"
    asked = {".eh_frame_hdr": command.eh_frame_hdr, ".note.gnu.build-id": command.build_id}
    asked[".note.package"] = command.package_metadata
    for table in (*(name for name in asked if asked[name]), *[".interp"] * bool(plan.needed)):
        if (match := first_match(script.source, "", table)) and match.output.discards:
            yield f"a script that discards {table}"


def _of_outputs(plan: Plan, matches: Mapping[Member, Match]) -> Iterator[str]:
    script = plan.script
    unloaded = {m.output for s, m in matches.items() if s in plan.live and s not in script.homes}
    for output in (output for output in script.source.outputs if not output.discards):
        members = script.members(output)
        is_plain = all(isinstance(statement, InputRule) for statement in output.body)
        if output in unloaded and (members or not is_plain):
            yield f"{output.where} mixes what is not loaded with other contents"
        kinds = {m.flags & SHF.TLS if isinstance(m, Section) else 0 for m in members}
        if len(kinds) > 1 or (SHF.TLS in kinds and full_room(output) > Room.NONE):
            yield f"{output.where} mixes thread-local sections with other contents"
        is_steered = output.region or output.address is not None
        if script.source.regions and not is_steered and any(m.size for m in members):
            yield f"{output.where} leaves the region of {output.name} to MEMORY's attributes"
        if output.load_address is not None and output.load_region:
            raise LinkFailed(bad_input(f"{output.where}: {output.name} has two load addresses"))
