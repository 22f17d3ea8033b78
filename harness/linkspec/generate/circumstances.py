"""What is true of the link and of the symbols that a finding is about, in words from a short list.

A finding's own words do not identify a bug: many say only that a site leads elsewhere. These do.
The words of a link are its kind and its options. Those of a symbol come from the plan.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from linkmodel.formats.elf.abi import SHF, SHN, SHT, STB, STT, STV
from linkmodel.formats.script.version_script import Pattern, read_version_script
from linkmodel.link.inputs.objects import global_symbols, read_object
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkspec.backends.elf.backend import Prediction
from linkspec.results import Finding

Words = frozenset[str]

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
_OPTION = re.compile(r"(?<!\S)(?:-z [\w-]+|-[\w-]+)")
_SITE = re.compile(r"([^\s,]+\.o\)?:[\w.]+)\+(0x[0-9a-f]+)")
_SECTION = re.compile(r"[^\s,]+\.o\)?:[\w.]+")
_NAME = re.compile(r"(?<![\w.])\w+(?!\w|\.\w)")
_PAGE = 4096


class Circumstances(NamedTuple):
    link: Words
    subjects: tuple[frozenset[Words], ...]
    """For each site that the finding lists, or else once: the symbols that it points to, if any."""
    symbols: frozenset[Words]
    """All of the link."""


def circumstances_of(
    finding: Finding, arguments: Sequence[str], prediction: Prediction
) -> Circumstances:
    options = {option.replace(" ", ":") for option in _OPTION.findall(" ".join(arguments))}
    link = {*options, next((_OUTPUTS[o] for o in options if o in _OUTPUTS), "program")}
    if sum(word.startswith("--icf") for word in arguments) > 1:
        link.add("--icf:twice")
    if re.search(r"--defsym[= ]\w+=\w+[-+]", " ".join(arguments)):
        link.add("--defsym:offset")
    nothing = frozenset([Words()])
    if not isinstance(prediction, Plan):
        return Circumstances(Words({*link, "unplanned"}), (frozenset(),), nothing)
    words = _words_of_symbols(prediction)
    everything = frozenset(words.values()) or nothing
    subjects = (frozenset(words[t] for t in each) for each in _subjects(finding, prediction))
    return Circumstances(Words({*link, *_of_link(prediction)}), (*subjects,), everything)


def _subjects(finding: Finding, plan: Plan) -> list[set[ResolvedSymbol]]:
    """Sites say most, then names, then sections. The message counts before its details."""
    listing = [finding.message, *(d for d in finding.details if d.startswith("also at"))]
    sites = [_used_by(plan, name, int(at, 16)) for name, at in _SITE.findall(" ".join(listing))]
    if any(sites):
        return sites
    for text in (finding.message, " ".join(finding.details)):
        names, sections = set(_NAME.findall(text)), set(_SECTION.findall(text))
        found = {target for target in _targets(plan) if target.name in names}
        if not found:
            found = {t for t in _targets(plan) if str(t.definition.section) in sections}
            found.update(*(_used_by(plan, section) for section in sections))
        if found:
            return [found]
    return [set()]


def _targets(plan: Plan) -> set[ResolvedSymbol]:
    return {*plan.symbols.values(), *(t for each in plan.targets.values() for t in each[1:])}


def _used_by(plan: Plan, name: str, offset: int | None = None) -> set[ResolvedSymbol]:
    return {
        plan.targets[file][relocation.symbol]
        for section, file in plan.live.items()
        if str(section) == name
        for relocation in section.relocations
        if relocation.symbol and offset in (None, relocation.offset)
    }


def _left_in_archives(plan: Plan) -> dict[str, int]:
    """The names that members define which the plan does not take, each with its weakest binding."""
    taken = {member.file.name for member in plan.members}
    left = (each for members in plan.archives.values() for each in members.items())
    files = (read_object(name, data) for name, data in left if name not in taken)
    symbols = (s for file in files for s in global_symbols(file) if s.shndx != SHN.UNDEF)
    return {s.name: s.bind for s in sorted(symbols, key=lambda s: s.bind == STB.WEAK)}


def _of_link(plan: Plan) -> Iterator[str]:
    wishes = {s.name for each in plan.libraries for s in each.undefined if s.bind == STB.WEAK}
    yield from ["library-wishes-for-member"] * (not wishes.isdisjoint(_left_in_archives(plan)))
    yield "dynamic" if plan.is_dynamic else "static"
    yield from ["unsound"] * bool(plan.errors) + ["libraries"] * bool(plan.libraries)
    for section in (s for s in plan.live if s.size):
        family = re.sub(r"(?<=.)\.(?!rel\.ro|ro\b).*", "", section.name)
        yield f"has:{family}"
        yield from [f"above-page:{family}"] * (section.align > _PAGE)
        yield from [f"aligned:{family}"] * (section.align > plan.arch.word_size)
        if len({(s.type, s.flags & SHF.WRITE) for s in plan.live if s.name == section.name}) > 1:
            yield f"mixed:{family}"


def _words_of_symbols(plan: Plan) -> dict[ResolvedSymbol, Words]:
    """`R_X` is a relocation against it, in a live section or not."""
    left = _left_in_archives(plan)
    types: dict[ResolvedSymbol, set[str]] = defaultdict(set)
    for file, targets in plan.targets.items():
        for relocation in (r for section in file.sections for r in section.relocations):
            types[targets[relocation.symbol]].add(plan.arch.relocation_name(relocation.type))
    return {t: Words({*_of_symbol(plan, t, left), *types[t]}) for t in _targets(plan)}


def _of_symbol(plan: Plan, target: ResolvedSymbol, left: Mapping[str, int]) -> Iterator[str]:
    name, own, command = target.name, target.definition, plan.command
    yield from _of_definition(plan, own)
    yield from (f"rival:{word}" for loser in target.losers for word in _of_definition(plan, loser))
    yield from filter(None, [_VISIBILITIES.get(target.visibility)])
    yield from _of_scripts(plan, name)
    plain = name.removeprefix("__real_").removeprefix("__wrap_")
    by_file = [[s for s in f.symbols if s.name.partition("@")[0] == name] for f in plan.objects]
    objects = [symbol for symbols in by_file for symbol in symbols]
    defined = [[s for s in each if s.shndx and s.bind != STB.LOCAL] for each in by_file]
    offers = [s for each in plan.libraries for s in each.exports.values() if s.name == name]
    marks = {
        "rival:smaller": any(loser.size < own.size for loser in target.losers),
        "library-smaller": any(offer.size < own.size for offer in offers),
        "weak-reference": target.weak_reference,
        "preemptible": target.preemptible,
        "exported": target.exported,
        "made-local": target.is_local and own.bind != STB.LOCAL,
        "versioned": target.version,
        "symver": any("@" in symbol.name for symbol in objects),
        "twice-in-one-file": any(len(each) > 1 for each in defined),
        "copied": target in plan.copied,
        "canonical": target in plan.canonical,
        "wrapped": plain in command.wrap,
        "assigned": any(text.startswith(f"{name}=") for text in command.defsym),
        "assigned-from": any(name in _NAME.findall(d.partition("=")[2]) for d in command.defsym),
        "demanded": name in command.undefined,
        "library-offers": offers,
        "shadowed": target.version
        and any(name in each.exports and each.name != own.file for each in plan.libraries),
        "library-wants": any(
            want.name == name for each in plan.libraries for want in each.undefined
        ),
        "member-offers": name in left,
        "member-offers-weakly": left.get(name) == STB.WEAK,
        "aliased": own.kind is Kind.SHARED and len(plan.library(own.file).aliases(own)) > 1,
    }
    yield from (word for word, holds in marks.items() if holds)


def _of_scripts(plan: Plan, name: str) -> Iterator[str]:
    def matches(paths: Sequence[str]) -> list[Pattern]:
        nodes = (n for path in paths for n in read_version_script(path, plan.command.file(path)))
        return [pattern for node in nodes for pattern in node.patterns if pattern.matches(name)]

    yield from ["listed"] * bool(matches(plan.command.dynamic_lists))
    for pattern in (patterns := matches(plan.command.version_scripts)):
        yield (
            "script:c++" if pattern.is_cxx else "script:glob" if pattern.is_glob else "script:exact"
        )
        yield "script:local" if pattern.is_local else "script:global"
    yield from ["script:several"] * (len(patterns) > 1)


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
    marks = {
        "absolute": is_imported_number,
        "above-page": section.align > _PAGE
        if section
        else definition.kind is Kind.SHARED and not definition.value % (2 * _PAGE),
        "versioned": definition.version,
        "member": definition.file.endswith(")"),
        "twin": section
        and section.is_code
        and any(s is not section and s.data == section.data for s in plan.live),
        "merged": section and section.flags & SHF.MERGE,
        "zeros": section and section.type == SHT.NOBITS,
        "grouped": section and section.flags & SHF.GROUP,
        "dropped": section in plan.discarded,
        "collected": section and section not in plan.live and section not in plan.discarded,
    }
    yield from (word for word, holds in marks.items() if holds)
