"""Symbol resolution: choosing one definition for each global name.

Each file is compiled alone, so one object uses a name that another defines. The linker matches them
by name only. It knows nothing of C's types. A `static` symbol is *local*: it takes no part in this,
so two files may each have their own. Several objects may define one global name, in three ways:

    a.c   __attribute__((weak)) int level = 1;   weak: a default that another file may replace
    b.c   int level;                             COMMON, under -fcommon: it only asks for room
    c.c   int level = 3;                         strong: any ordinary definition

The rule is that strong beats COMMON, and COMMON beats weak, whatever the order of the files
(`rank.py`). So `level` is 3 here. That holds even for the code in a.c, because its relocations
refer to the name. Among definitions of the best rank:

    two strong ones   are an error: "duplicate symbol"
    COMMON ones       become one variable, with the largest size and the strictest alignment
    weak ones         the first on the command line wins

If no object defines a name, the linker may do so itself, as for `_end` (`linker_defined.py`), or a
shared library may (`imports.py`). So even a weak definition in an object beats one in a library.

A name that is still undefined after that is an error in a program. A shared library may leave it to
the loader. If every reference to it is weak, its address is zero, which code can test:

    extern void hook(void) __attribute__((weak));
    if (hook) hook();

`_gather` lists the definitions and references of each name, and `resolve` picks the winners. Try
`linkspec explain resolution/strong-after-weak`, and then `linkspec explain resolution/two-strong`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from linkmodel.formats.elf.abi import STB, STT, STV
from linkmodel.formats.elf.file import ElfFile, Section, Symbol
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, Unknown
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
from linkmodel.link.variance.versions import competing_versions

UNDEFINED = Definition(Kind.UNDEFINED, "")

_BY_STRICTNESS: tuple[int, ...] = (STV.DEFAULT, STV.PROTECTED, STV.HIDDEN, STV.INTERNAL)
_BINDING, _ONLY_WEAK = attrgetter("bind"), {STB.WEAK}
_IN_SECTION, _COMMON_TYPE = Kind.SECTION, STT.COMMON


class _Name:
    """All the definitions of one name in the objects, and all the references to it."""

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
    """Returns the resolved symbol for each global name in the objects, and any errors."""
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
            errors += competing_versions(key, [d for _, d in ranked], ranked[-1][0] is Rank.STRONG)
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
    """Describes a symbol that this file defines."""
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
                # A definition in a discarded COMDAT group becomes a reference to the copy that was
                # kept.
                name.dropped.append(definition)
            name.references.append(symbol)
            name.referrers[file.name] = None
    if command.wrap:
        _wrap_own_references(command, objects, names, dialect)
    return names


def _winner(equals: list[Definition], dialect: Dialect) -> Definition:
    """Chooses among the definitions of the best rank."""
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
    """An undefined symbol takes its type from the first reference that states one."""
    kind = next((symbol.type for symbol in name.references if symbol.type), STT.NOTYPE)
    return replace(UNDEFINED, type=kind) if kind else UNDEFINED


def _rule(name: _Name, is_weakly_wanted: bool) -> str:
    """Returns the id of the rule that decided this name, for messages."""
    if len(name.candidates) > 1:
        ranks = sorted((rank for rank, _ in name.candidates), reverse=True)
        # If COMMON beat a weak definition, report that and not the merging of COMMON.
        runner_up = ranks[-1] if ranks[0] is Rank.COMMON else ranks[1]
        return RULES[ranks[0], runner_up]
    if name.candidates:
        return "comdat.one-group-kept" if name.dropped else "resolution.only-definition"
    return "resolution.weak-undefined-is-zero" if is_weakly_wanted else "resolution.no-undefined"


def _duplicates(
    command: Command, key: str, strong: list[Definition], dialect: Dialect
) -> list[LinkError]:
    """Returns the error for several strong definitions, unless they are allowed."""
    if command.allow_multiple_definition:
        return []
    places = {(d.kind, d.section, d.value) for d in strong}
    if len(places) == 1 and strong[0].kind is Kind.SECTION:  # `f` and `f@@V`, from `.symver`.
        return []
    is_accepted = len(places) == 1 and dialect("equal-absolutes") == "accepted"
    # Some linkers refuse equal absolute symbols if the value is zero.
    if is_accepted and strong[0].value:
        return []
    name = key.partition("@")[0]
    message = f"duplicate symbol {name}: defined in " + " and in ".join(d.file for d in strong)
    rule = "resolution.equal-absolutes" if len(places) == 1 else "resolution.no-duplicates"
    is_replaced = any(parse_defsym(text).name == name for text in command.defsym)
    certainty = PermittedError if is_accepted or is_replaced else LinkError
    return [certainty(ErrorKind.DUPLICATE, rule, message, name)]


def _wrap_own_references(
    command: Command, objects: Sequence[ElfFile], names: defaultdict[str, _Name], dialect: Dialect
) -> None:
    """Some linkers apply `--wrap` also to an object's references to its own definition."""
    for key in (key for key in command.wrap if key in names and f"__wrap_{key}" not in names):
        for file, symbol in _uses_of_own(objects, key):
            if dialect("wrap-own-references") == "wrapped":
                names[f"__wrap_{key}"].references.append(symbol._replace(type=STT.NOTYPE))
                names[f"__wrap_{key}"].referrers[file.name] = None


def _uses_of_own(objects: Sequence[ElfFile], key: str) -> Iterator[tuple[ElfFile, Symbol]]:
    """Yields each definition of the name to which a relocation in the same object refers."""
    for file in objects:
        for symbol in (s for s in global_symbols(file) if s.shndx and s.name == key):
            if any(file.symbols[r.symbol] is symbol for s in file.sections for r in s.relocations):
                yield file, symbol
