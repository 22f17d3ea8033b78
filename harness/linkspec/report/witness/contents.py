"""Witnesses about input sections: whether they are in the output, where, and with what bytes."""

from collections.abc import Iterator
from itertools import combinations, islice, pairwise, permutations

from linkmodel.formats.elf.abi import PF, SHF, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.formats.elf.file import Section
from linkmodel.formats.elf.mergeable import is_mergeable
from linkmodel.link.options.command import Output
from linkmodel.link.resolve.init_arrays import init_sections, is_reversed
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.audit.contents.members import own_sections
from linkspec.backends.elf.audit.inputs.inventory import ARRAY_TAGS
from linkspec.backends.elf.audit.inputs.pieces import Cutter, permissions_of
from linkspec.report.witness.kinds import NONE, Claims, FileWitness, Query, one_of, other_than
from linkspec.report.witness.scope import Scope
from linkspec.report.witness.symbols import DYNAMIC, STATIC

_RULES = ("layout.", "gc.", "archive.", "comdat.", "partial.", "script.")
_ORDER = ("layout.init-order", "layout.ctors", "layout.order", "script.sort", "script.placement")
_SORTED = ("structure.options", "layout.order", "script.sort")
_APART = ("icf.", "layout.no-overlap", "resolution.common-")
_KEPT_FLAGS = {
    SHF.WRITE: "W",
    SHF.ALLOC: "A",
    SHF.EXECINSTR: "X",
    SHF.TLS: "T",
    SHF.LINK_ORDER: "L",
    SHF.GNU_RETAIN: "R",
}
_CHUNK, _MOST_CHUNKS, _MOST_PAIRS = 32, 8, 12


def content_witnesses(scope: Scope) -> Iterator[FileWitness]:
    for section in scope.sections:
        if section.size and not (is_mergeable(section) or is_eh_frame(section)):
            for says, test in _section(scope, section):
                yield FileWitness(f"{section} should {says}", test, _RULES, (str(section),))
    yield from _left_out(scope)
    if scope.plan.command.output is Output.RELOCATABLE:
        yield from _groups(scope)
        return
    for rules, claims in ((_APART, _apart), (_ORDER, _in_order), (_SORTED, _sorted)):
        if scope.rule.startswith(rules):
            yield from (FileWitness(says, test, rules) for says, test in claims(scope))


def _is_listed(start: Query) -> Query:
    """Whether the output has the symbol by which a section is found."""
    return Query("defined", STATIC, start.arguments[0], "name")


def _section(scope: Scope, section: Section) -> Claims:
    if not (start := scope.address(section)):
        return
    if scope.plan.command.icf == "none":  # A folded section may lose its local symbols.
        yield "be in the output, with its symbols", other_than(_is_listed(start), NONE)
    if section.align > 1:
        remainder = Query("remainder", start, section.align)
        yield f"lie at a multiple of {section.align}", one_of(remainder, 0)
    if scope.plan.command.output is Output.RELOCATABLE:
        yield from _header(scope, section, start)
    elif section.is_loaded:
        yield from _loaded(scope, section, start)
    if section.data and not (section.may_shrink or section.is_compressed):
        yield from _bytes(scope, section)


def _header(scope: Scope, section: Section, start: Query) -> Claims:
    """What the header of the output section tells a later link about this input section."""
    place = Query("located", start)
    align = Query("at_least", Query("header_of", place, "align"), section.align)
    yield f"be in a section that is aligned to {section.align}", one_of(align, "enough")
    for flag in (flag for flag in _KEPT_FLAGS if section.flags & flag):
        yield f"keep SHF_{flag.name}", one_of(Query("has_flag", place, _KEPT_FLAGS[flag]), "yes")
    siblings = scope.plan.live[section].sections
    is_linked = section.flags & SHF.LINK_ORDER and 0 < section.link < len(siblings)
    if is_linked and (described := scope.place(siblings[section.link])):
        test = one_of(Query("header_of", place, "link"), Query("term", described))
        yield f"have an sh_link that leads to {siblings[section.link]}", test


def _loaded(scope: Scope, section: Section, start: Query) -> Claims:
    if section.align > scope.plan.arch.page_size:
        says = f"be in a file whose load base is a multiple of {section.align}"
        yield says, one_of(Query("base_is_aligned", section.align), "yes")
    if section.flags & SHF.TLS:
        align = Query("at_least", Query("segment_align", "TLS"), section.align)
        yield f"be in a PT_TLS that is aligned to {section.align}", one_of(align, "enough")
    needed = permissions_of(section.name, section.flags)
    for flag, letter in ((PF.W, "W"), (PF.X, "E")):
        if needed & flag:
            yield f"be in a segment with {letter}", one_of(Query("allows", start, letter), "yes")
    is_zeros = not section.data and not section.flags & SHF.TLS
    if is_zeros and (last := scope.address(section, section.size - 1)):
        yield "be loaded to its end", one_of(Query("allows", last, "R"), "yes")


def _bytes(scope: Scope, section: Section) -> Claims:
    is_mapped = section.is_loaded and scope.plan.command.output is not Output.RELOCATABLE
    query, find = ("contents", scope.address) if is_mapped else ("contents_of", scope.place)
    pattern = Cutter(scope.plan).whole(section)[0].pattern
    digits = [
        f"{b:02x}" if m == 0xFF else ".." for b, m in zip(section.data, pattern.mask, strict=True)
    ]
    for offset in islice(range(0, len(digits), _CHUNK), _MOST_CHUNKS):
        wanted = "".join(digits[offset : offset + _CHUNK])
        if wanted.strip(".") and (place := find(section, offset)):
            yield f"keep its bytes at {offset:#x}", one_of(Query(query, place, wanted), wanted)


def _left_out(scope: Scope) -> Iterator[FileWitness]:
    plan = scope.plan
    unwanted = [s for file in scope.unextracted for s in own_sections(file)]
    inputs = (s for file in plan.objects for s in file.sections if s.is_loaded and s.size)
    unwanted += (s for s in inputs if s not in plan.live and scope.names(str(s)))
    for section in unwanted:
        if label := scope.label(section):
            test = one_of(Query("defined", STATIC, label, "name"), NONE)
            says = f"{section} should not be in the output, nor the symbol {label.name} in it"
            yield FileWitness(says, test, _RULES, (section.file, str(section)))


def _groups(scope: Scope) -> Iterator[FileWitness]:
    for section in scope.sections if scope.plan.command.keep_groups else ():
        groups = (g for g in scope.plan.live[section].groups if g.is_comdat)
        wanted = next((group.signature for group in groups if section in group.sections), None)
        if start := scope.address(section):
            says = f"{section} should be in {f'the group {wanted}' if wanted else 'no group'}"
            test = one_of(Query("group", start), wanted or NONE)
            yield FileWitness(says, test, ("partial.",), (str(section),))


def _apart(scope: Scope) -> Claims:
    named = (s for s in scope.sections if scope.names(str(s)) and s.size)
    spans = [(str(s), scope.address(s), 1 if s.may_shrink else s.size) for s in named]
    if scope.plan.command.icf != "none":
        functions = (t for t in scope.symbols if scope.is_only_symbol(t) and t.definition.section)
        spans[:0] = ((each.name, _named_address(each), 1) for each in functions)
    commons = (target for target in scope.symbols if target.definition.kind is Kind.COMMON)
    spans += ((each.name, scope.home(each), each.definition.size) for each in commons)
    for (one, start, size), (other, second, length) in islice(combinations(spans, 2), _MOST_PAIRS):
        if start and second:
            test = one_of(Query("overlap", start, size, second, length), NONE)
            yield f"{one} and {other} should not overlap", test


def _named_address(target: ResolvedSymbol) -> Query:
    """A folded function may be left out of `.symtab`, but an export stays in `.dynsym`."""
    if target.exported:
        return Query("defined", DYNAMIC, target.name, "number")
    return Query("at", target.name, 0)


def _sorted(scope: Scope) -> Claims:
    """The finding names two sections that are in the wrong order. Both orders are candidates."""
    named = [s for s in scope.sections if s.is_loaded and scope.names(str(s))]
    for one, other in islice(permutations(named, 2), _MOST_PAIRS):
        if (first := scope.address(one)) and (second := scope.address(other)):
            test = one_of(Query("order", first, second), "in order")
            yield f"{one} should come before {other}", test


def _in_order(scope: Scope) -> Claims:
    for array in ARRAY_TAGS:
        sections, tag = init_sections(scope.plan, array), f"{array.upper()}_ARRAYSZ"
        called = [each for section in sections for each in _callees(scope, section)]
        for name, address in called:
            test = other_than(Query("entry_for", f".{array}_array", address), NONE)
            yield f"the {array} array should hold {name}", test
        for (one, first), (other, second) in pairwise(called):
            entries = (Query("entry_for", f".{array}_array", each) for each in (first, second))
            says = f"in the {array} array, {one} should come before {other}"
            yield says, one_of(Query("order", *entries), "in order")
        if scope.plan.is_dynamic:
            size = sum(section.size for section in sections)
            test = one_of(Query("tag", tag), f"{size} (bytes)", *([] if size else [NONE]))
            yield f"DT_{tag} should be {size}", test
    for name in (".init", ".fini"):
        pieces = [section for section in scope.plan.live if section.name == name and section.size]
        for before, after in pairwise(pieces):
            end, start = scope.address(before, before.size), scope.address(after)
            if end and start:
                says = f"only no-ops should lie between {before} and {after}"
                yield says, one_of(Query("between", end, start), NONE)


def _pointers(scope: Scope, section: Section) -> Iterator[tuple[int, str, Query]]:
    """For each relocation whose target is in a live section: its offset, and the target's name
    and address."""
    targets = scope.plan.targets[scope.plan.live[section]]
    for relocation in sorted(section.relocations, key=lambda each: each.offset):
        target = targets[relocation.symbol]
        own = target.definition
        if own.section in scope.plan.live and own.section and own.type != STT.GNU_IFUNC:
            offset = own.value + relocation.addend
            if not target.preemptible and (address := scope.address(own.section, offset)):
                yield relocation.offset, f"{own.section}{offset:+#x}", address


def _callees(scope: Scope, section: Section) -> list[tuple[str, Query]]:
    called = [(name, address) for _, name, address in _pointers(scope, section)]
    return called[::-1] if is_reversed(section) else called
