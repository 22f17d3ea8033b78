"""What is true of the link and of the symbols that a finding is about, as named properties.

A finding's text alone does not identify a bug: many say only that a site leads to the wrong place.
The properties of a link are its kind and its options. Those of a symbol come from the plan.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from linkmodel.formats.elf.abi import SHF, SHN, SHT, STB, STT, STV
from linkmodel.formats.elf.file import Section, Symbol
from linkmodel.formats.elf.image import DynamicSymbol
from linkmodel.formats.script.version_script import Pattern, read_version_script
from linkmodel.link.inputs.objects import global_symbols, read_object
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkspec.backends.elf.backend import Prediction
from linkspec.generate.cause import OPTION
from linkspec.generate.conditions import Properties
from linkspec.results import Finding

AnySymbol = TypeVar("AnySymbol", Symbol, DynamicSymbol, ResolvedSymbol)

WRONG_REFUSAL = "link.error-names-symbol"
"""The rule for a link that had to be refused, but was refused for another reason."""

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
_SECTION = re.compile(r"(?:[^\s,]+\.o\)?|<LTO object \d+>):[\w.]+")
_SITE = re.compile(rf"({_SECTION.pattern})\+(0x[0-9a-f]+)")
_FILE = re.compile(r"[\w./-]+\.a\(\w+\.o\)|(?<=DT_NEEDED l\w{4} )[\w.]+")
_NAME = re.compile(r"(?<![\w.])\w+(?!\w|\.\w)")
_PAGE = 4096


class Circumstances(NamedTuple):
    link: Properties
    symbols: frozenset[Properties] = frozenset()
    """Of the symbols that the finding is about, if any."""
    all_symbols: frozenset[Properties] = frozenset()


def circumstances_of(
    finding: Finding, arguments: Sequence[str], prediction: Prediction, context: Iterable[str] = ()
) -> dict[Finding, Circumstances]:
    """For each instance that the finding stands for, since they may have different causes.

    `context` has further properties of the link, such as its CPU."""
    instances = (finding, *finding.others)
    link = Properties([*_of_command(" ".join(arguments)), *context])
    if not isinstance(prediction, Plan):
        return dict.fromkeys(instances, Circumstances(link | {"unplanned"}))
    link |= {*_of_link(prediction)}
    index = _index_of(prediction)
    everything = frozenset(map(index.properties, index.own_symbols))
    return {
        each: Circumstances(
            link, frozenset(map(index.properties, _subjects(each, index))), everything
        )
        for each in instances
    }


class _SymbolIndex:
    """What the inputs of a link say of each name. A link with libc has many thousands."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.unextracted = list(_unextracted(plan))
        self.in_members = _by_name(symbol for _, symbol in self.unextracted)
        self.exports = _by_name(s for each in plan.libraries for s in each.exports.values())
        self.references = _by_name(s for each in plan.libraries for s in each.undefined)
        self.in_objects: dict[str, list[tuple[str, Symbol]]] = defaultdict(list)
        """The global symbols, by their names without a version, each with its file."""
        self.relocations: dict[ResolvedSymbol, set[str]] = defaultdict(set)
        """The types of those against a symbol, whether or not their sections are live."""
        self.own_symbols: set[ResolvedSymbol] = set()
        """Without those that only the system's files mention."""
        for file, targets in plan.targets.items():
            for symbol in global_symbols(file):
                self.in_objects[symbol.name.partition("@")[0]].append((file.name, symbol))
            for relocation in (r for s in file.sections for r in s.relocations if r.symbol):
                name = plan.arch.relocation_name(relocation.type)
                self.relocations[targets[relocation.symbol]].add(name)
            if not _is_system_file(file.name):
                self.own_symbols.update(targets[1:])
        mentioned = {target for targets in plan.targets.values() for target in targets[1:]}
        self.own_symbols |= set(plan.symbols.values()) - mentioned
        # The plan lacks a name that only libraries and unextracted members have.
        for name in self.in_members.keys() - plan.symbols.keys():
            self.own_symbols.add(ResolvedSymbol(name, Definition(Kind.UNDEFINED, ""), ""))
        self.named = _by_name(self.own_symbols | mentioned)
        self.in_section: dict[str, set[ResolvedSymbol]] = defaultdict(set)
        for target in self.own_symbols | mentioned:
            for definition in (target.definition, *target.losers):
                self.in_section[str(definition.section)].add(target)
        self.sections: dict[str, list[Section]] = defaultdict(list)
        for section in plan.live:
            self.sections[str(section)].append(section)
        self.properties = cache(self._properties)

    def with_names(self, names: Iterable[str]) -> set[ResolvedSymbol]:
        return {target for name in names for target in self.named.get(name, ())}

    def used_by(self, section_name: str, offset: int | None = None) -> set[ResolvedSymbol]:
        return {
            self.plan.targets[self.plan.live[section]][relocation.symbol]
            for section in self.sections[section_name]
            for relocation in section.relocations
            if relocation.symbol and offset in (None, relocation.offset)
        }

    def _properties(self, target: ResolvedSymbol) -> Properties:
        return Properties({*_of_symbol(self, target), *self.relocations[target]})


_index_of = lru_cache(maxsize=1)(_SymbolIndex)


def _by_name(symbols: Iterable[AnySymbol]) -> dict[str, list[AnySymbol]]:
    found = defaultdict(list)
    for symbol in symbols:
        found[symbol.name].append(symbol)
    return found


def _is_system_file(name: str) -> bool:
    return name.startswith("/")


def _subjects(finding: Finding, index: _SymbolIndex) -> set[ResolvedSymbol]:
    """The symbols that a finding is about. The most exact reference in its message decides."""
    if finding.rule == "link.ends-cleanly":
        return set()  # What a linker said before it crashed need not be about the crash.
    site = _SITE.search(finding.message)
    if site and (used := index.used_by(site[1], int(site[2], 16))):
        return used
    details = " ".join(line for line in finding.details if "warning:" not in line)
    # The message of a wrong refusal names the symbol that the linker did not complain of.
    for text in [details] if finding.rule == WRONG_REFUSAL else [finding.message, details]:
        if found := index.with_names(_NAME.findall(text)):
            return found
        if finding.rule.startswith("link."):
            continue  # A linker's message names a section only as the place of the error.
        for section in _SECTION.findall(text):
            found |= index.used_by(section) | index.in_section[section]
        names = {name for file in _FILE.findall(text) for name in _reasons_to_load(index, file)}
        if found := found | index.with_names(names):
            return found
    return set()


def _reasons_to_load(index: _SymbolIndex, file: str) -> Iterator[str]:
    """The names for which this member or library was loaded, or could have been."""
    for member in index.plan.members:
        if member.file.name == file and member.symbol:
            yield member.symbol
            yield from _reasons_to_load(index, member.wanted_by)
    yield from (symbol.name for member, symbol in index.unextracted if member == file)
    for library in index.plan.libraries:
        if library.needed_name == file:
            yield from (symbol.name for symbol in library.exports.values())


def _unextracted(plan: Plan) -> Iterator[tuple[str, Symbol]]:
    """The definitions in the members that the plan does not extract, each with its member."""
    taken = {member.file.name for member in plan.members}
    for members in plan.archives.values():
        for name in (name for name in members.keys() - taken if not _is_system_file(name)):
            symbols = global_symbols(read_object(name, members[name]))
            yield from ((name, symbol) for symbol in symbols if symbol.shndx != SHN.UNDEF)


def _of_command(command: str) -> Iterator[str]:
    options = [option.replace(" ", ":") for option in OPTION.findall(command)]
    yield from options
    yield next((_OUTPUTS[option] for option in options if option in _OUTPUTS), "program")
    if re.search(r"(\bpartial|-r)\.o\b", command):
        yield "reads-partial"
    if options.count("--icf") > 1:
        yield "--icf:twice"
    if re.search(r"--defsym[= ]\w+=\w+[-+]", command):
        yield "--defsym:offset"


def _of_link(plan: Plan) -> Iterator[str]:
    yield "dynamic" if plan.is_dynamic else "static"
    if plan.libraries:
        yield "libraries"
    kinds = defaultdict(set)
    for section in plan.live:
        kinds[section.name].add((section.type, section.flags & SHF.WRITE))
    for section in (s for s in plan.live if s.size):
        family = re.sub(r"(?<=.)\.(?!rel\.ro|ro\b).*", "", section.name)
        yield f"has:{family}"
        if section.align > _PAGE:
            yield f"above-page:{family}"
        if section.align > plan.arch.word_size:
            yield f"aligned:{family}"
        if len(kinds[section.name]) > 1:
            yield f"mixed:{family}"


def _of_symbol(index: _SymbolIndex, target: ResolvedSymbol) -> Iterator[str]:
    plan = index.plan
    name, own, command = target.name, target.definition, plan.command
    yield from _of_definition(plan, own)
    yield from (f"loser:{word}" for loser in target.losers for word in _of_definition(plan, loser))
    yield from filter(None, [_VISIBILITIES.get(target.visibility)])
    yield from _of_scripts(plan, name)
    plain = name.removeprefix("__real_").removeprefix("__wrap_")
    in_objects, in_members = index.in_objects[name], index.in_members[name]
    exports, references = index.exports[name], index.references[name]
    definers = [file for file, symbol in in_objects if symbol.shndx]
    properties = {
        "loser:smaller": any(loser.size < own.size for loser in target.losers),
        "library-smaller": any(export.size < own.size for export in exports),
        "weak-reference": target.weak_reference,
        "preemptible": target.preemptible,
        "exported": target.exported,
        "made-local": target.is_local and own.bind != STB.LOCAL,
        "versioned": target.version,
        "symver": any("@" in symbol.name for _, symbol in in_objects),
        "twice-in-one-file": len(definers) > len(set(definers)),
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
