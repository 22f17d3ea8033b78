"""Who wins each global name among the objects. Shared libraries get their turn in `imports`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from linkmodel.formats.elf.abi import STB, STT, STV
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, Unknown, ambiguous
from linkmodel.link.inputs.objects import (
    defined_key,
    global_symbols,
    referenced_key,
    versioned_symbols,
)
from linkmodel.link.options.command import Command
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.resolve.rank import RULES, Rank, symbol_rank
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect

UNDEFINED = Definition(Kind.UNDEFINED, "")

_BY_STRICTNESS: tuple[int, ...] = (STV.DEFAULT, STV.PROTECTED, STV.HIDDEN, STV.INTERNAL)
_BINDING, _ONLY_WEAK = attrgetter("bind"), {STB.WEAK}
_IN_SECTION, _COMMON_TYPE = Kind.SECTION, STT.COMMON


class _Name:
    """Everything that the objects say about one name."""

    __slots__ = ("candidates", "dropped", "references", "referrers", "visibility")

    def __init__(self) -> None:
        self.candidates: list[tuple[Rank, Definition]] = []
        self.dropped: list[Definition] = []
        self.references: list[Symbol] = []
        self.referrers: dict[str, None] = {}
        self.visibility = 0  # STV_DEFAULT


def resolve(
    command: Command, objects: Sequence[ElfFile], discarded: frozenset[Section], dialect: Dialect
) -> tuple[dict[str, ResolvedSymbol], list[LinkError | Unknown]]:
    errors: list[LinkError | Unknown] = []
    symbols = {}
    for key, name in _gather(command, objects, discarded, dialect).items():
        plain, _, version = key.partition("@")
        losers = name.dropped
        if not name.candidates:
            winner = _undefined(name)
        elif len(name.candidates) == 1:
            winner = name.candidates[0][1]
        else:
            ranked = sorted(name.candidates, key=lambda candidate: -candidate[0])
            errors += _rival_versions(key, ranked)
            best = [definition for rank, definition in ranked if rank == ranked[0][0]]
            if len(best) > 1 and ranked[0][0] is Rank.STRONG:
                errors += _duplicates(command, key, best, dialect)
            winner = _winner(best, dialect)
            others = [d for _, d in ranked if (d.file, d.section) != (winner.file, winner.section)]
            losers = others + losers
        is_weak = set(map(_BINDING, name.references)) == _ONLY_WEAK
        symbols[key] = ResolvedSymbol(
            plain,
            winner,
            _rule(name, is_weak),
            tuple(losers),
            tuple(name.referrers),
            is_weak,
            name.visibility,
            version=version if version and not name.candidates else None,
        )
    return symbols, errors


def definition_of(file: ElfFile, symbol: Symbol) -> Definition:
    name, value, size, bind, type_, visibility, _, _, number = symbol
    kind, section, align = _IN_SECTION, None, 1
    if number:
        section = file.sections[number]
    elif symbol.is_common:
        kind, value, align = Kind.COMMON, 0, max(value, 1)
    else:
        kind = Kind.ABSOLUTE
    version, is_hidden, is_base = None, False, False
    if "@" in name:
        written = name.partition("@")[2]
        version, is_hidden = written.lstrip("@") or None, not written.startswith("@")
        is_base = version is None
    if type_ == _COMMON_TYPE:
        type_ = STT.OBJECT
    definition = Definition(
        kind, file.name, bind, type_, section, value, size, align, version, is_hidden, visibility
    )
    return replace(definition, has_base_version=True) if is_base else definition


def _gather(
    command: Command, objects: Sequence[ElfFile], discarded: frozenset[Section], dialect: Dialect
) -> dict[str, _Name]:
    # `f@V` and `f@@V` are one name, as both say "f in version V".
    defaults = {
        s.name.replace("@@", "@"): defined_key(s.name)
        for file in objects
        for _, s in versioned_symbols(file)
        if "@@" in s.name and s.shndx
    }
    names: defaultdict[str, _Name] = defaultdict(_Name)
    for file in objects:
        for symbol in global_symbols(file):
            key, is_defined = symbol.name, symbol.shndx != 0
            if command.wrap or "@" in key:
                key = defined_key(key) if is_defined else referenced_key(key, command.wrap)
                key = defaults.get(key, key)
            name = names[key]
            if symbol.visibility:  # visibility.strictest-wins
                name.visibility = max(name.visibility, symbol.visibility, key=_BY_STRICTNESS.index)
            if is_defined:
                definition = definition_of(file, symbol)
                if definition.section not in discarded:
                    name.candidates.append((symbol_rank(symbol), definition))
                    continue
                name.dropped.append(definition)  # And it turns into a reference.
            name.references.append(symbol)
            name.referrers[file.name] = None
    for key in (key for key in command.wrap if key in names and f"__wrap_{key}" not in names):
        for file, symbol in _uses_of_own(objects, key):
            if dialect("wrap-own-references") == "wrapped":
                names[f"__wrap_{key}"].references.append(symbol._replace(type=STT.NOTYPE))
                names[f"__wrap_{key}"].referrers[file.name] = None
    return names


def _uses_of_own(objects: Sequence[ElfFile], key: str) -> Iterator[tuple[ElfFile, Symbol]]:
    """The definitions of a name to which a relocation of the same object refers."""
    for file in objects:
        for symbol in (s for s in global_symbols(file) if s.shndx and s.name == key):
            if any(file.symbols[r.symbol] is symbol for s in file.sections for r in s.relocations):
                yield file, symbol


def _rival_versions(key: str, ranked: list[tuple[Rank, Definition]]) -> Iterator[Unknown]:
    """Some linkers take a weak `f@@V` and another `f` for one name, and some keep both."""
    versions = {definition.version for _, definition in ranked}
    places = {(definition.file, definition.section, definition.value) for _, definition in ranked}
    if len(versions) > 1 and len(places) > 1 and ranked[-1][0] is not Rank.STRONG:
        why = f"definitions of {key} in different versions, not all of them strong"
        yield ambiguous(why, key.partition("@")[0])
    defaults = {(each.file, each.version) for _, each in ranked if each.version}
    if len(defaults) > len(dict(defaults)):  # GNU ld refuses this, and others choose one.
        yield ambiguous(f"{key}, to which one object gives two default versions", key)


def _winner(equals: list[Definition], dialect: Dialect) -> Definition:
    first = equals[0]
    if first.kind is Kind.COMMON:  # resolution.common-largest, resolution.common-alignment
        largest = max(equals, key=lambda common: common.size)
        return replace(largest, align=max(common.align for common in equals))
    if len(equals) > 1 and first.bind == STB.WEAK and dialect("weak-vs-weak") == "last":
        return equals[-1]
    if first.section and not first.version:  # `.symver f, f@@V` leaves both names at one place.
        twins = (d for d in equals if (d.section, d.value) == (first.section, first.value))
        return next((twin for twin in twins if twin.version), first)
    return first


def _undefined(name: _Name) -> Definition:
    kind = next((symbol.type for symbol in name.references if symbol.type), STT.NOTYPE)
    return replace(UNDEFINED, type=kind) if kind else UNDEFINED


def _rule(name: _Name, is_weakly_wanted: bool) -> str:
    if len(name.candidates) > 1:
        ranks = sorted((rank for rank, _ in name.candidates), reverse=True)
        # A weak definition that lost to COMMON says more than COMMON's own rivalry.
        runner_up = ranks[-1] if ranks[0] is Rank.COMMON else ranks[1]
        return RULES[ranks[0], runner_up]
    if name.candidates:
        return "comdat.one-group-kept" if name.dropped else "resolution.only-definition"
    return "resolution.weak-undefined-is-zero" if is_weakly_wanted else "resolution.no-undefined"


def _duplicates(
    command: Command, key: str, strong: list[Definition], dialect: Dialect
) -> list[LinkError]:
    if command.allow_multiple_definition:
        return []
    places = {(d.kind, d.section, d.value) for d in strong}
    if len(places) == 1 and strong[0].kind is Kind.SECTION:  # `f` and `f@@V`, from `.symver`.
        return []
    is_accepted = len(places) == 1 and dialect("equal-absolutes") == "accepted"
    if is_accepted and strong[0].value:  # To some linkers, zero is no value.
        return []
    name = key.partition("@")[0]
    message = f"duplicate symbol {name}: defined in " + " and in ".join(d.file for d in strong)
    rule = "resolution.equal-absolutes" if len(places) == 1 else "resolution.no-duplicates"
    is_replaced = any(parse_defsym(text).name == name for text in command.defsym)
    certainty = PermittedError if is_accepted or is_replaced else LinkError
    return [certainty(ErrorKind.DUPLICATE, rule, message, name)]
