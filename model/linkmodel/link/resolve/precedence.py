"""Who wins each global name among the objects. Shared libraries get their turn in `imports`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from linkmodel.formats.elf.abi import SHN, STB, STT, STV
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, Unknown, ambiguous
from linkmodel.link.inputs.objects import defined_key, global_symbols, referenced_key
from linkmodel.link.options.command import Command
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.resolve.rank import RULES, Rank, symbol_rank
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect

UNDEFINED = Definition(Kind.UNDEFINED, "")

_BY_STRICTNESS: tuple[int, ...] = (STV.DEFAULT, STV.PROTECTED, STV.HIDDEN, STV.INTERNAL)


@dataclass
class _Name:
    """Everything that the objects say about one name."""

    candidates: list[tuple[Rank, Definition]] = field(default_factory=list)
    dropped: list[Definition] = field(default_factory=list)
    references: list[tuple[str, Symbol]] = field(default_factory=list)
    visibility: int = STV.DEFAULT


def resolve(
    command: Command, objects: Sequence[ElfFile], discarded: frozenset[Section], dialect: Dialect
) -> tuple[dict[str, ResolvedSymbol], list[LinkError | Unknown]]:
    names = _gather(command, objects, discarded)
    errors: list[LinkError | Unknown] = []
    symbols = {}
    for key, name in names.items():
        ranked = sorted(name.candidates, key=lambda candidate: -candidate[0])
        if len(ranked) > 1:
            errors += _rival_versions(key, ranked)
        best = [definition for rank, definition in ranked if rank == ranked[0][0]]
        if len(best) > 1 and ranked[0][0] is Rank.STRONG:
            errors += _duplicates(command, key, best, dialect)
        winner = _winner(best, dialect) if best else _undefined(name)
        strong_references = [s for _, s in name.references if s.bind != STB.WEAK]
        others = (d for _, d in ranked if (d.file, d.section) != (winner.file, winner.section))
        symbols[key] = ResolvedSymbol(
            name=key.partition("@")[0],
            definition=winner,
            rule=_rule(name, [rank for rank, _ in ranked]),
            losers=(*others, *name.dropped),
            referrers=tuple(dict.fromkeys(file for file, _ in name.references)),
            weak_reference=bool(name.references) and not strong_references,
            visibility=name.visibility,
            version=None if best else key.partition("@")[2] or None,
        )
    return symbols, errors


def definition_of(file: ElfFile, symbol: Symbol) -> Definition:
    kind = Kind.COMMON if symbol.is_common else Kind.SECTION
    _, at, version = symbol.name.partition("@")
    return Definition(
        Kind.ABSOLUTE if symbol.shndx in (SHN.ABS, SHN.UNDEF) else kind,
        file.name,
        symbol.bind,
        STT.OBJECT if symbol.type == STT.COMMON else symbol.type,
        section=file.section_of(symbol),
        value=0 if symbol.is_common else symbol.value,
        size=symbol.size,
        align=max(symbol.value, 1) if symbol.is_common else 1,
        version=version.lstrip("@") or None,
        hidden_version=bool(at) and not version.startswith("@"),
        visibility=symbol.visibility,
    )


def _gather(
    command: Command, objects: Sequence[ElfFile], discarded: frozenset[Section]
) -> dict[str, _Name]:
    # `f@V` and `f@@V` are one name, as both say "f in version V".
    defaults = {
        s.name.replace("@@", "@"): defined_key(s.name)
        for file in objects
        for s in file.symbols
        if "@@" in s.name and s.shndx != SHN.UNDEF
    }
    names: dict[str, _Name] = {}
    for file in objects:
        for symbol in global_symbols(file):
            is_defined = symbol.shndx != SHN.UNDEF
            written = symbol.name
            key = defined_key(written) if is_defined else referenced_key(written, command.wrap)
            name = names.setdefault(defaults.get(key, key), _Name())
            # visibility.strictest-wins
            name.visibility = max(name.visibility, symbol.visibility, key=_BY_STRICTNESS.index)
            if not is_defined:
                name.references.append((file.name, symbol))
            elif file.section_of(symbol) in discarded:  # Its definition turns into a reference.
                name.dropped.append(definition_of(file, symbol))
                name.references.append((file.name, symbol))
            else:
                name.candidates.append((symbol_rank(symbol), definition_of(file, symbol)))
    return names


def _rival_versions(key: str, ranked: list[tuple[Rank, Definition]]) -> Iterator[Unknown]:
    """Some linkers take a weak `f@@V` and another `f` for one name, and some keep both."""
    versions = {definition.version for _, definition in ranked}
    places = {(definition.file, definition.section, definition.value) for _, definition in ranked}
    if len(versions) > 1 and len(places) > 1 and ranked[-1][0] is not Rank.STRONG:
        why = f"definitions of {key} in different versions, not all of them strong"
        yield ambiguous(why, key.partition("@")[0])


def _winner(equals: list[Definition], dialect: Dialect) -> Definition:
    first = equals[0]
    if first.kind is Kind.COMMON:  # resolution.common-largest, resolution.common-alignment
        largest = max(equals, key=lambda common: common.size)
        return replace(largest, align=max(common.align for common in equals))
    if len(equals) > 1 and first.bind == STB.WEAK and dialect("weak-vs-weak") == "last":
        return equals[-1]
    return first


def _undefined(name: _Name) -> Definition:
    kind = next((symbol.type for _, symbol in name.references if symbol.type), STT.NOTYPE)
    return replace(UNDEFINED, type=kind) if kind else UNDEFINED


def _rule(name: _Name, ranks: list[Rank]) -> str:
    if len(ranks) > 1:
        # A weak definition that lost to COMMON says more than COMMON's own rivalry.
        runner_up = ranks[-1] if ranks[0] is Rank.COMMON else ranks[1]
        return RULES[ranks[0], runner_up]
    if ranks:
        return "comdat.one-group-kept" if name.dropped else "resolution.only-definition"
    if all(symbol.bind == STB.WEAK for _, symbol in name.references):
        return "resolution.weak-undefined-is-zero"
    return "resolution.no-undefined"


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
