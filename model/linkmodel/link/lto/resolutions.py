"""Checks the resolutions that a linker gave the compiler (rules lto.prevailing and lto.visible).

Reporting a symbol as visible when it is not only costs an optimisation, so it is not a fault.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from linkmodel.formats.elf.abi import SHF, STB, STV
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.link.inputs.ir import IrObject
from linkmodel.link.inputs.objects import defined_key, global_symbols, referenced_key
from linkmodel.link.lto.first_link import FirstLink
from linkmodel.link.lto.reports import Told
from linkmodel.link.options.command import Output
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.resolve.precedence import definition_of
from linkmodel.link.script_plan import SYMBOL_RULES
from linkmodel.link.symbols import Definition, Kind, ResolvedSymbol

_PREVAILING, _VISIBLE, _MEMBER = "lto.prevailing", "lto.visible", "archive.needed-member"
_ASSIGNED = ("resolution.defsym", *SYMBOL_RULES)


class Misreport(NamedTuple):
    rule: str
    subject: str
    """A symbol or a file."""
    message: str


class _Entry(NamedTuple):
    """One symbol of an IR file, with what the compiler was told of it."""

    file: ElfFile
    symbol: Symbol
    told: Told


def check_reports(first: FirstLink, generated: Sequence[ElfFile] | None) -> list[Misreport]:
    """`generated` is None if the compiler failed."""
    if generated is None and any(file.name not in first.told for file in first.ir_files):
        return []  # LLVM records each file as it gets it, and may have failed before the last.
    if faults := list(_check_files(first)):
        return faults  # Every other answer depends on which files take part.
    plan, definitions = first.plan, defaultdict(list)
    for file in first.ir_files:
        told = first.told[file.name]
        for symbol in (symbol for symbol in global_symbols(file) if symbol.name in told):
            entry, key = _Entry(file, symbol, told[symbol.name]), defined_key(symbol.name)
            target = plan.symbols.get(key) or plan.symbols.get(key.partition("@")[0])
            if target is None or plan.is_ambiguous(target):
                continue
            if symbol.shndx:
                definitions[target].append(entry)
            elif referenced_key(key, plan.command.wrap) == key:
                faults += _check_reference(target, entry)
    needs = _Needs(first, generated or ())
    for target, entries in definitions.items():
        faults += _check_prevailing(target, entries, needs.ir)
        if generated is not None:
            faults += needs.check(target, entries)
    return faults


def _check_files(first: FirstLink) -> Iterator[Misreport]:
    members = {member.file for member in first.files.members}
    for file in first.ir_files:
        if file.name not in first.told:
            message = f"{file.name} belongs in the link, but the compiler was not given it"
            yield Misreport(_MEMBER if file in members else _PREVAILING, file.name, message)
    # A linker may hand over a member only to look into it. That is harmless if none of it stays.
    for file in first.needless:
        may_stay = (isinstance(file, IrObject) and file.has_constructors) or any(
            told & (Told.USED_BY_OBJECTS | Told.EXPORTED) or defined_key(name) in first.plan.symbols
            for name, told in first.told[file.name].items()
            if Told.PREVAILS in told
        )
        if may_stay:
            message = f"{file.name} was taken and given to the compiler, but nothing needs it"
            yield Misreport(_MEMBER, file.name, message)


def _check_reference(target: ResolvedSymbol, entry: _Entry) -> Iterator[Misreport]:
    is_imported = target.definition.kind is Kind.SHARED
    if Told.IN_OUTPUT in entry.told and is_imported and not any(map(_is_common, target.losers)):
        message = f"the compiler was told that the output defines {target.name}"
        yield Misreport(_PREVAILING, target.name, f"{message}, but {target.origin} does")


def _check_prevailing(
    target: ResolvedSymbol, entries: Sequence[_Entry], ir: set[str]
) -> Iterator[Misreport]:
    winner, name = target.definition, target.name
    claims = [definition_of(e.file, e.symbol) for e in entries if Told.PREVAILS in e.told]
    if target.rule in _ASSIGNED:
        # A file's use of its own definition need not follow an assignment, but other files' must.
        if claims and target.rule == "resolution.defsym" and ir.intersection(target.referrers):
            message = f"the compiler was told that {name} in {claims[0].file} prevails"
            yield Misreport(_PREVAILING, name, f"{message}, but --defsym replaces it")
        return
    for claim in claims:
        if claim.file != winner.file and not _are_interchangeable(claim, winner):
            message = f"the compiler was told that {name} in {claim.file} prevails"
            why = f"but the {winner.strength} one in {winner.file} does"
            yield Misreport(_PREVAILING, name, f"{message}, {why}")
    others = (loser for loser in target.losers if loser.file not in ir)
    if winner.file in ir and not (claims or any(_are_interchangeable(winner, r) for r in others)):
        message = f"{name} in {winner.file} prevails, but the compiler was told that it does not"
        yield Misreport(_PREVAILING, name, message)


def _is_common(definition: Definition) -> bool:
    return definition.kind is Kind.COMMON


def _are_interchangeable(own: Definition, other: Definition) -> bool:
    """Whether it makes no difference which of two definitions prevails.

    Copies of a COMDAT group are alike. COMMON variables are merged in the final link, and IR need
    not give the size that decides between one and a library's variable."""
    if _is_common(own):
        return other.kind in (Kind.COMMON, Kind.SHARED)
    return all(each.section and each.section.flags & SHF.GROUP for each in (own, other))


class _Needs:
    """Why a definition in IR must still be there once the compiler has run."""

    def __init__(self, first: FirstLink, generated: Sequence[ElfFile]) -> None:
        self.plan, command = first.plan, first.plan.command
        self.ir = {file.name for file in first.ir_files}
        self.regular = {file.name: file for file in first.files.objects if not file.is_ir}
        symbols = [symbol for file in generated for symbol in global_symbols(file)]
        self.kept = {defined_key(s.name): s.visibility for s in symbols if s.shndx}
        # An --as-needed library may be kept only now, for what the compiler has generated.
        wanted = {s.name for s in symbols if not s.shndx and s.bind != STB.WEAK} - self.kept.keys()
        wanted -= {
            k for k, t in self.plan.symbols.items() if t.definition.kind is not Kind.UNDEFINED
        }
        offers = [[x for x in self.plan.libraries if name in x.exports] for name in wanted]
        self.late = {libraries[0] for libraries in offers if len(set(libraries)) == 1}

        asked = {*command.undefined, *command.require_defined}.difference(first.library_calls)
        self.named: Mapping[str | None, str] = {
            # The compiler does not know that --wrap will lead these references here.
            **{
                key: f"--wrap diverts {symbol.name} to it"
                for symbol in symbols
                if not symbol.shndx and "@" not in symbol.name
                if (key := referenced_key(symbol.name, command.wrap)) != symbol.name
            },
            **dict.fromkeys(self.plan.script.symbols.before, "a linker script uses it"),
            **{parse_defsym(text).symbol: "--defsym uses it" for text in command.defsym},
            **dict.fromkeys(asked, "an option or a script asks for it"),
            command.entry_name: "it is the entry point",
        }
        if self.plan.is_dynamic:
            self.named |= {command.init: "DT_INIT calls it", command.fini: "DT_FINI calls it"}

    def check(self, target: ResolvedSymbol, entries: Sequence[_Entry]) -> Iterator[Misreport]:
        """Reports a needed definition that the compiler removed. One that it kept is harmless."""
        claims = [entry for entry in entries if Told.PREVAILS in entry.told]
        if not claims or target.rule in _ASSIGNED or target.definition.file not in self.ir:
            return
        kept = [self.kept[key] for e in claims if (key := defined_key(e.symbol.name)) in self.kept]
        why = None
        if not kept and not any(Told.USED_BY_OBJECTS in entry.told for entry in entries):
            why = self._use_in_link(target)
        is_exportable = not {STV.DEFAULT, STV.PROTECTED}.isdisjoint(kept)
        if not (why or is_exportable or any(Told.EXPORTED in entry.told for entry in entries)):
            why = self._use_later(target, entries)
        if why:
            message = f"the compiler was told that only IR uses {target.name} in {target.origin}"
            yield Misreport(_VISIBLE, target.name, f"{message}, and has removed it, but {why}")

    def _use_in_link(self, target: ResolvedSymbol) -> str | None:
        users = [name for name in target.referrers if name in self.regular]
        for loser in target.losers:
            if (file := self.regular.get(loser.file)) and _uses(file, target.name):
                users.append(file.name)
        return f"{users[0]} uses it" if users else self.named.get(target.name)

    def _use_later(self, target: ResolvedSymbol, entries: Sequence[_Entry]) -> str | None:
        if self.plan.command.output is Output.RELOCATABLE:
            return None if target.name in self.kept else "a later link may use it"
        is_omissible = all(
            isinstance(file, IrObject) and symbol.name in file.omissible
            for file, symbol, _ in entries
        )
        is_used = not target.is_local and any(target.name in each.mentioned for each in self.late)
        return "it must be exported" if (target.exported or is_used) and not is_omissible else None


def _uses(file: ElfFile, name: str) -> bool:
    """Whether a relocation of the file refers to a name that the file itself defines."""
    own = {index for index, symbol in enumerate(file.symbols) if symbol.name == name}
    loaded = (section for section in file.sections if section.is_loaded)
    return any(site.symbol in own for section in loaded for site in section.relocations)
