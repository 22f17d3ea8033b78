"""Witnesses about the output as a whole: its segments, its dynamic section and its tables."""

import re
from collections.abc import Iterator
from itertools import permutations

from linkmodel.formats.elf.abi import STT
from linkmodel.link.options.command import Output
from linkspec.report.witness.kinds import NONE, Claims, FileWitness, Query, one_of, other_than
from linkspec.report.witness.scope import Scope

_NAMED = re.compile(r"\b(PT|DT|DF_1|DF)_([A-Z][A-Z_0-9]*)\b")
_SECTION_NAME = re.compile(r"(?<!\S)\.[a-z_][\w.]*\w")
_QUERIES = {"PT": "segment", "DT": "tag"}
_FLAG_TAGS = {"DF": "FLAGS", "DF_1": "FLAGS_1"}


def header_witnesses(scope: Scope) -> Iterator[FileWitness]:
    is_partial = scope.plan.command.output is Output.RELOCATABLE
    for rules, claims in (
        (("structure.stack",), _stack),
        (("structure.relro",), _relro),
        (("structure.segments", "structure.entry", "structure.header"), _start),
        (("relocation.dynamic-is-valid", "relocation.text", "plt."), _dynamic_relocations),
        (("relocation.dynamic-is-valid",), _resolver_order),
        (("structure.segments", "structure.tls", "structure.notes"), _segments),
        (("library.",), _libraries),
        (("",), _placed),
        (("export.hashed",), _hash_tables),
        (("table.symbols",), _symbol_order),
        (("unwind.search-table",), _search_table),
        (("unwind.sframe",), _sframe),
        (("structure.dynamic-tags",), _text_relocations),
        (("structure.dynamic", "structure.interpreter"), _interpreter),
        (("structure.", "unwind.", "plt.", "got.", "relocation.text", "layout.init-"), _named),
        (("structure.options", "table.sections"), _named_sections),
    ):
        if scope.rule.startswith(rules) and (
            claims in (_sframe, _named_sections) or not is_partial
        ):
            yield from (FileWitness(says, test, rules) for says, test in claims(scope))


def _stack(scope: Scope) -> Claims:
    """If no option decides, both statements are candidates. Only one will hold for the peers."""
    flags, asked = Query("segment", "GNU_STACK"), scope.plan.command.executable_stack
    if not asked:
        yield "the stack should not be executable", one_of(flags, "RW")
    if asked is not False:
        yield "the stack should be executable", one_of(flags, "RWE", NONE)


def _relro(scope: Scope) -> Claims:
    page = scope.plan.arch.page_size
    yield "RELRO should cover only mapped pages", one_of(Query("unmapped_relro", page), NONE)
    if scope.plan.is_dynamic and not scope.sections:
        protected = Query("is_protected", Query("segment_start", "DYNAMIC"), page)
        yield "RELRO should protect the dynamic section", one_of(protected, "yes")
    says = "no GOT entry that is filled at start-up should stay writable"
    yield says, one_of(Query("writable_slot", page), NONE)
    for section in scope.sections:
        is_constant = section.name.startswith((".data.rel.ro", ".init_array", ".fini_array"))
        edge = max(section.size - 1, 0) if is_constant and not section.may_shrink else 0
        if address := scope.address(section, edge):
            protected = Query("is_protected", address, page)
            says = f"RELRO should {'protect' if is_constant else 'not cover'} {section}"
            yield says, one_of(protected, "yes") if is_constant else other_than(protected, "yes")


def _start(scope: Scope) -> Claims:
    plan = scope.plan
    if plan.is_dynamic and plan.command.is_program:
        yield "a segment should load the program headers", one_of(Query("headers_loaded"), "yes")
    if plan.entry and plan.entry.definition.type != STT.GNU_IFUNC:
        home = scope.home(plan.entry)
        if home:
            test = one_of(Query("entry_point"), Query("hex", home))
            yield f"the entry point should be {plan.entry.name}", test
    page = plan.arch.page_size
    says = "each segment's offset should equal its address, modulo the page size"
    yield says, one_of(Query("misplaced_segment", page), NONE)


def _segments(_: Scope) -> Claims:
    for fault, says in (
        ("size", "no segment should have p_filesz above p_memsz"),
        ("order", "the PT_LOAD segments should ascend, and not overlap"),
        ("offset", "each segment should have the offset from which a PT_LOAD loads its address"),
    ):
        yield says, one_of(Query("bad_segment", fault), NONE)


def _placed(scope: Scope) -> Claims:
    """The plan has no addresses, so these come from the audit's evaluation of the linker script."""
    for kind, name, low, high in scope.bounds:
        address: Query | None
        if kind == "symbol":
            address = Query("at", name, 0)
        elif kind == "input":
            section = next((each for each in scope.plan.live if str(each) == name), None)
            address = scope.address(section) if section else None
        else:
            address = Query("section_address", name, kind)
        if address:
            what = name if kind in ("symbol", "input") else f"the {kind} of {name}"
            where = f"{low:#x}" if low == high else f"{low:#x} to {high:#x}"
            yield f"{what} should be at {where}", one_of(Query("within", address, low, high), "yes")


def _hash_tables(_: Scope) -> Claims:
    yield "no export should be missing from a hash table", one_of(Query("unhashed_symbol"), NONE)


def _symbol_order(_: Scope) -> Claims:
    says = "in each symbol table, exactly the symbols before index sh_info should be local"
    yield says, one_of(Query("misordered_symbol"), NONE)


def _search_table(_: Scope) -> Claims:
    says = ".eh_frame_hdr should list each function with its FDE, in order of address"
    yield says, one_of(Query("search_table_fault"), NONE)


def _sframe(_: Scope) -> Claims:
    says = "if .sframe is not empty, it should start with the magic number 0xdee2"
    yield says, one_of(Query("first_bytes", ".sframe", 2), "e2de", NONE)


def _text_relocations(_: Scope) -> Claims:
    says = "there should be no DT_TEXTREL unless a relocation patches read-only memory"
    yield says, one_of(Query("needless_textrel"), "no")


def _interpreter(_: Scope) -> Claims:
    yield "there should be no PT_INTERP without PT_DYNAMIC", one_of(Query("lone_interpreter"), "no")


def _dynamic_relocations(_: Scope) -> Claims:
    for fault, says in (
        ("twice", "no two dynamic relocations should patch one place"),
        ("outside", "dynamic relocations should patch only loaded memory"),
        ("text", "without DT_TEXTREL, dynamic relocations should patch only writable memory"),
    ):
        yield says, one_of(Query("bad_relocation", fault), NONE)
    yield "a lazy DT_JMPREL should hold only lazy types", one_of(Query("eager_in_jmprel"), NONE)


def _resolver_order(scope: Scope) -> Claims:
    for ifunc, other in permutations(scope.symbols, 2):
        if ifunc.definition.type == STT.GNU_IFUNC:
            uses = (Query("first_relocation", each.name) for each in (other, ifunc))
            says = f"the slot of {other.name} should be filled before {ifunc.name} is resolved"
            yield says, one_of(Query("order", *uses), "in order")


def _libraries(scope: Scope) -> Claims:
    plan = scope.plan
    wanted = list(dict.fromkeys(library.needed_name for library in plan.needed))
    free = {library.needed_name for library in plan.optional}
    for name in dict.fromkeys(library.needed_name for library in plan.libraries):
        if name not in free and scope.names(name):
            says = f"DT_NEEDED should {'list' if name in wanted else 'not list'} {name}"
            yield says, one_of(Query("has_word", "NEEDED", name), "yes" if name in wanted else "no")
    if not free:
        listed = " ".join(wanted) or NONE
        yield f"DT_NEEDED should be: {listed}", one_of(Query("tag", "NEEDED"), listed)
    if soname := plan.command.soname:
        yield f"DT_SONAME should be {soname}", one_of(Query("tag", "SONAME"), soname)


def _named(scope: Scope) -> Claims:
    """For each segment, tag or flag that the finding names: that it is present, and that it is
    absent. Only one of the two can be false for the faulty linker and true for a correct one."""
    for prefix, name in dict.fromkeys(_NAMED.findall(scope.text)):
        if prefix in _FLAG_TAGS:
            found, absent = Query("has_word", _FLAG_TAGS[prefix], name), "no"
        else:
            found, absent = Query(_QUERIES[prefix], name), NONE
        yield f"there should be a {prefix}_{name}", other_than(found, absent)
        yield f"there should be no {prefix}_{name}", one_of(found, absent)


def _named_sections(scope: Scope) -> Claims:
    """Like `_named`, for output sections."""
    for name in dict.fromkeys(_SECTION_NAME.findall(scope.text)):
        found = Query("section", name, "name")
        yield f"there should be a section {name}", other_than(found, NONE)
        yield f"there should be no section {name}", one_of(found, NONE)
