"""What is true of the link and of the symbols that a finding is about, as named properties.

A finding's text alone does not identify a bug: many say only that a site leads to the wrong place.
The properties of a link are its kind and its options. Those of a symbol come from the plan.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from linkmodel.formats.elf.abi import SHF, SHN, SHT, STB, STT, STV
from linkmodel.formats.elf.file import Symbol
from linkmodel.formats.script.version_script import Pattern, read_version_script
from linkmodel.link.inputs.objects import global_symbols, read_object
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkspec.backends.elf.backend import Prediction
from linkspec.generate.cause import OPTION
from linkspec.results import Finding

Properties = frozenset[str]

WRONG_REFUSAL = "link.error-names-symbol"
"""The link had to be refused, but the linker complained of something else."""

_KINDS = {
    Kind.SECTION: "in-section",
    Kind.COMMON: "common",
    Kind.ABSOLUTE: "absolute",
    Kind.SHARED: "imported",
    Kind.LINKER: "linker-made",
    Kind.UNDEFINED: "undefined",
}
_TYPES: dict[int, str] = {
    STT.NOTYPE: "untyped",
    STT.FUNC: "function",
    STT.OBJECT: "variable",
    STT.TLS: "tls",
    STT.GNU_IFUNC: "ifunc",
}
_BINDS: dict[int, str] = {STB.LOCAL: "local", STB.WEAK: "weak", STB.GNU_UNIQUE: "unique"}
_VISIBILITIES: dict[int, str] = {
    STV.HIDDEN: "hidden",
    STV.INTERNAL: "internal",
    STV.PROTECTED: "protected",
}
_OUTPUTS = {"-r": "partial", "-shared": "shared", "-pie": "pie"}
_SITE = re.compile(r"([^\s,]+\.o\)?:[\w.]+)\+(0x[0-9a-f]+)")
_SECTION = re.compile(r"[^\s,]+\.o\)?:[\w.]+")
_FILE = re.compile(r"[\w./-]+\.a\(\w+\.o\)|(?<=DT_NEEDED l\w{4} )[\w.]+")
_NAME = re.compile(r"(?<![\w.])\w+(?!\w|\.\w)")
_PAGE = 4096


class Circumstances(NamedTuple):
    link: Properties
    symbols: frozenset[Properties] = frozenset()
    """Of the symbols that the finding is about, if any."""
    all_symbols: frozenset[Properties] = frozenset()


def circumstances_of(
    finding: Finding, arguments: Sequence[str], prediction: Prediction
) -> dict[Finding, Circumstances]:
    """For each instance that the finding stands for, since they may have different causes."""
    instances = (finding, *finding.others)
    link = Properties(_of_command(" ".join(arguments)))
    if not isinstance(prediction, Plan):
        return dict.fromkeys(instances, Circumstances(link | {"unplanned"}))
    link |= {*_of_link(prediction)}
    symbols = _of_symbols(prediction)
    everything = frozenset(symbols.values())
    return {
        each: Circumstances(
            link, frozenset(symbols[t] for t in _subjects(each, prediction, symbols)), everything
        )
        for each in instances
    }


def _subjects(
    finding: Finding, plan: Plan, targets: Collection[ResolvedSymbol]
) -> set[ResolvedSymbol]:
    """The symbols that a finding is about. The most exact reference in its message decides."""
    if finding.rule == "link.ends-cleanly":
        return set()  # What a linker said before it crashed need not be about the crash.
    site = _SITE.search(finding.message)
    if site and (used := _used_by(plan, site[1], int(site[2], 16))):
        return used
    details = " ".join(line for line in finding.details if "warning:" not in line)
    # The message of a wrong refusal names the symbol that the linker did not complain of.
    for text in [details] if finding.rule == WRONG_REFUSAL else [finding.message, details]:
        names = set(_NAME.findall(text))
        if found := {target for target in targets if target.name in names}:
            return found
        if finding.rule.startswith("link."):
            continue  # A linker's message names a section only to say where it was.
        for section in _SECTION.findall(text):
            found |= _used_by(plan, section)
            found |= {t for t in targets if section in (str(d.section) for d in _definitions(t))}
        names = {name for file in _FILE.findall(text) for name in _reasons_to_load(plan, file)}
        if found := found | {target for target in targets if target.name in names}:
            return found
    return set()


def _definitions(target: ResolvedSymbol) -> tuple[Definition, ...]:
    return target.definition, *target.losers


def _used_by(plan: Plan, name: str, offset: int | None = None) -> set[ResolvedSymbol]:
    return {
        plan.targets[file][relocation.symbol]
        for section, file in plan.live.items()
        if str(section) == name
        for relocation in section.relocations
        if relocation.symbol and offset in (None, relocation.offset)
    }


def _reasons_to_load(plan: Plan, file: str) -> Iterator[str]:
    """The names for which a member was extracted, or for which a member or library could be."""
    for member in plan.members:
        if member.file.name == file and member.symbol:
            yield member.symbol
            yield from _reasons_to_load(plan, member.wanted_by)
    yield from (symbol.name for member, symbol in _unextracted(plan) if member == file)
    for library in plan.libraries:
        if library.needed_name == file:
            yield from (symbol.name for symbol in library.exports.values())


def _unextracted(plan: Plan) -> Iterator[tuple[str, Symbol]]:
    """The definitions in the members that the plan does not extract, each with its member."""
    taken = {member.file.name for member in plan.members}
    for members in plan.archives.values():
        for name in members.keys() - taken:
            symbols = global_symbols(read_object(name, members[name]))
            yield from ((name, symbol) for symbol in symbols if symbol.shndx != SHN.UNDEF)


def _of_command(command: str) -> Iterator[str]:
    options = [option.replace(" ", ":") for option in OPTION.findall(command)]
    yield from options
    yield next((_OUTPUTS[option] for option in options if option in _OUTPUTS), "program")
    if options.count("--icf") > 1:
        yield "--icf:twice"
    if re.search(r"--defsym[= ]\w+=\w+[-+]", command):
        yield "--defsym:offset"


def _of_link(plan: Plan) -> Iterator[str]:
    yield "dynamic" if plan.is_dynamic else "static"
    if plan.libraries:
        yield "libraries"
    for section in (s for s in plan.live if s.size):
        family = re.sub(r"(?<=.)\.(?!rel\.ro|ro\b).*", "", section.name)
        yield f"has:{family}"
        if section.align > _PAGE:
            yield f"above-page:{family}"
        if section.align > plan.arch.word_size:
            yield f"aligned:{family}"
        if len({(s.type, s.flags & SHF.WRITE) for s in plan.live if s.name == section.name}) > 1:
            yield f"mixed:{family}"


def _of_symbols(plan: Plan) -> dict[ResolvedSymbol, Properties]:
    """A symbol also has the type of each relocation against it, in a live section or not."""
    unextracted = [symbol for _, symbol in _unextracted(plan)]
    types: dict[ResolvedSymbol, set[str]] = {target: set() for target in plan.symbols.values()}
    for file, targets in plan.targets.items():
        types |= {target: set() for target in targets[1:] if target not in types}
        for relocation in (r for section in file.sections for r in section.relocations):
            if relocation.symbol:
                types[targets[relocation.symbol]].add(plan.arch.relocation_name(relocation.type))
    # The plan lacks a name that only libraries and unextracted members have.
    for name in {symbol.name for symbol in unextracted} - plan.symbols.keys():
        types[ResolvedSymbol(name, Definition(Kind.UNDEFINED, ""), "")] = set()
    return {t: Properties({*_of_symbol(plan, t, unextracted), *types[t]}) for t in types}


def _of_symbol(plan: Plan, target: ResolvedSymbol, unextracted: Sequence[Symbol]) -> Iterator[str]:
    name, own, command = target.name, target.definition, plan.command
    yield from _of_definition(plan, own)
    yield from (f"loser:{word}" for loser in target.losers for word in _of_definition(plan, loser))
    yield from filter(None, [_VISIBILITIES.get(target.visibility)])
    yield from _of_scripts(plan, name)
    plain = name.removeprefix("__real_").removeprefix("__wrap_")
    by_file = [[s for s in f.symbols if s.name.partition("@")[0] == name] for f in plan.objects]
    defined = [[s for s in each if s.shndx and s.bind != STB.LOCAL] for each in by_file]
    exports = [s for each in plan.libraries for s in each.exports.values() if s.name == name]
    references = [s for each in plan.libraries for s in each.undefined if s.name == name]
    in_members = [symbol for symbol in unextracted if symbol.name == name]
    properties = {
        "loser:smaller": any(loser.size < own.size for loser in target.losers),
        "library-smaller": any(export.size < own.size for export in exports),
        "weak-reference": target.weak_reference,
        "preemptible": target.preemptible,
        "exported": target.exported,
        "made-local": target.is_local and own.bind != STB.LOCAL,
        "versioned": target.version,
        "symver": any("@" in symbol.name for symbols in by_file for symbol in symbols),
        "twice-in-one-file": any(len(each) > 1 for each in defined),
        "copied": target in plan.copied,
        "canonical": target in plan.canonical,
        "wrapped": plain in command.wrap,
        "assigned": any(text.startswith(f"{name}=") for text in command.defsym),
        "assigned-from": any(name in _NAME.findall(d.partition("=")[2]) for d in command.defsym),
        "library-defines": exports,
        "shadowed": target.version
        and any(name in each.exports and each.name != own.file for each in plan.libraries),
        "library-uses": references,
        "library-uses-weakly": any(symbol.bind == STB.WEAK for symbol in references),
        "library-uses-version": any(symbol.version for symbol in references),
        "member-defines": in_members,
        "member-defines-weakly": any(symbol.bind == STB.WEAK for symbol in in_members),
        "aliased": own.kind is Kind.SHARED and len(plan.library(own.file).aliases(own)) > 1,
    }
    yield from (word for word, holds in properties.items() if holds)


def _of_scripts(plan: Plan, name: str) -> Iterator[str]:
    def matches(paths: Sequence[str]) -> list[Pattern]:
        nodes = (n for path in paths for n in read_version_script(path, plan.command.file(path)))
        return [pattern for node in nodes for pattern in node.patterns if pattern.matches(name)]

    if matches(plan.command.dynamic_lists):
        yield "listed"
    for pattern in (patterns := matches(plan.command.version_scripts)):
        kind = "c++" if pattern.is_cxx else "glob" if pattern.is_glob else "exact"
        yield f"script:{kind}"
        yield "script:local" if pattern.is_local else "script:global"
    if len(patterns) > 1:
        yield "script:several"


def _of_definition(plan: Plan, definition: Definition) -> Iterator[str]:
    section = definition.section
    yield _KINDS[definition.kind]
    yield _BINDS.get(definition.bind, "strong")
    yield from filter(None, [_TYPES.get(definition.type), _VISIBILITIES.get(definition.visibility)])
    is_imported_number = definition.kind is Kind.SHARED and any(
        (symbol.value, symbol.shndx) == (definition.value, SHN.ABS)
        and symbol.name != symbol.version
        for symbol in plan.library(definition.file).exports.values()
    )
    properties = {
        "absolute": is_imported_number,
        "above-page": section.align > _PAGE
        if section
        else definition.kind is Kind.SHARED and not definition.value % (2 * _PAGE),
        "versioned": definition.version,
        "member": definition.file.endswith(")"),
        "identical": section
        and section.is_code
        and any(s is not section and s.data == section.data for s in plan.live),
        "merged": section and section.flags & SHF.MERGE,
        "zeros": section and section.type == SHT.NOBITS,
        "grouped": section and section.flags & SHF.GROUP,
        "discarded": section in plan.discarded,
    }
    yield from (word for word, holds in properties.items() if holds)
