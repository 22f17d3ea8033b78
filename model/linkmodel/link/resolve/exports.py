"""Exports and preemption: which symbols other modules can see, and which they can replace.

Symbol resolution does not end with the link. The loader resolves names again, across the program
and all its libraries, and takes the first definition that it finds. Suppose that libx.so has:

    int limit(void) { return 10; }
    int check(int n) { return n < limit(); }

If the program defines `limit` too, its definition comes first, and the call in `check` must reach
that one. The library's `limit` has been *preempted*. So when the linker makes libx.so, it cannot
bind that call, though it has a definition at hand. It must leave the call to the loader.

So the linker decides two things for each global symbol:

- It is *exported* if the loader can see it. A library exports all its symbols. A program exports
  only those that its libraries use or define too, unless `--export-dynamic` asks for all.
- It is *preemptible* if the loader chooses its definition. That holds for every import, and for a
  library's exports. A program's own symbols never are, since the program comes first.

Preemption has a cost, as each reference goes through the GOT or the PLT. A library can avoid it. A
symbol with *hidden* visibility is not exported. One that is *protected*, or in a library that is
linked with `-Bsymbolic`, is exported, but the library's own references stay bound to it.

Try `linkspec explain libraries/interposition`, and then `linkspec explain pic/symbolic`.
"""

import os
import re
from collections.abc import Mapping, Sequence

from linkmodel.formats.elf.abi import STB, STT, STV
from linkmodel.formats.script.version_script import pattern
from linkmodel.link.errors import Unknown, ambiguous
from linkmodel.link.inputs.library import Library
from linkmodel.link.options.command import Command, Output
from linkmodel.link.plan import Member
from linkmodel.link.resolve.versions import Versions, read_nodes
from linkmodel.link.script_plan import SYMBOL_RULES
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect
from linkmodel.link.variance.versions import is_export_contested

_MAYBE_FUNCTIONS: dict[int, str] = {STT.NOTYPE: "symbolic-untyped", STT.GNU_IFUNC: "symbolic-ifunc"}
_HIDDEN = (STV.HIDDEN, STV.INTERNAL)
_LINKER = Kind.LINKER


class Exports:
    def __init__(
        self, command: Command, members: Sequence[Member], versions: Versions, dialect: Dialect
    ) -> None:
        self.command, self.versions, self.dialect = command, versions, dialect
        self.is_library = command.output is Output.SHARED
        lists = read_nodes(command, (*command.dynamic_lists, *command.export_lists))
        self.listed = [p for node in lists for p in node.patterns]
        self.listed += map(pattern, command.export_symbols)
        self.binds_unlisted = bool(command.dynamic_lists) or (
            self.is_library and command.has_built_in_list and dialect("built-in-list") == "bound"
        )
        self.excluded_files = excluded_files(command, members)
        self.unknowns: list[Unknown] = []

    def decide(
        self, symbols: Mapping[str, ResolvedSymbol], needed: Sequence[Library]
    ) -> dict[str, ResolvedSymbol]:
        """Returns the symbols with `exported`, `preemptible`, `is_local` and `version` set."""
        if self.command.output is Output.RELOCATABLE:
            return dict(symbols)
        is_dynamic = self.command.is_position_independent or bool(needed)
        names = {target.name for target in symbols.values()}
        mentioned = {name for library in needed for name in names & library.mentioned}
        return {
            key: self._defined(target, is_dynamic, target.name in mentioned)
            if target.definition.is_in_output
            else self._undefined(target, is_dynamic)
            for key, target in symbols.items()
        }

    def _undefined(self, target: ResolvedSymbol, is_dynamic: bool) -> ResolvedSymbol:
        """Decides for a symbol that the output does not define."""
        if target.definition.kind is Kind.SHARED:
            return target.but(preemptible=True)
        may_be_found = is_dynamic
        if target.weak_reference:
            target = target.but(version=None)
            asked = self.command.dynamic_undefined_weak
            may_be_found &= self.is_library if asked is None else asked
            may_be_found &= self.is_library or not self.command.no_interpreter
        if not may_be_found or target.visibility != STV.DEFAULT:
            return target.but(is_local=target.visibility in _HIDDEN)
        rule = target.rule if target.weak_reference else "library.may-leave-undefined"
        return target.but(preemptible=True, rule=rule)

    def _defined(
        self, target: ResolvedSymbol, is_dynamic: bool, is_mentioned: bool
    ) -> ResolvedSymbol:
        """Decides for a symbol of the output. `is_mentioned` says that a library has its name."""
        definition = target.definition
        if definition.kind is _LINKER and target.rule not in SYMBOL_RULES:
            return target
        version, is_local = self.versions.assign(target)
        is_local |= self.versions.is_displaced(target, version)
        if is_local or target.visibility in _HIDDEN or definition.file in self.excluded_files:
            return target.but(is_local=True)  # visibility.hidden-not-exported
        is_listed = bool(self.listed) and any(p.matches(target.name) for p in self.listed)
        if target.rule == "resolution.defsym" and not is_listed:
            self._note_uncertain_type(target)
        is_listed |= self.command.export_data and definition.type == STT.OBJECT
        exported = is_dynamic and (  # export.defined
            self.is_library or self.command.export_dynamic or is_listed or is_mentioned
        )
        version = version or self.versions.default
        if not (exported or version or target.version or definition.hidden_version):
            return target  # This is so for most symbols of a program.
        return target.but(
            exported=exported and not is_export_contested(target, self.versions.nodes),
            preemptible=self.is_library and self._is_preemptible(target, is_listed),
            version=version,
            hidden_version=definition.hidden_version,
        )

    def _note_uncertain_type(self, target: ResolvedSymbol) -> None:
        """Only some linkers give a `--defsym` symbol the type of the symbol that it is set to."""
        is_symbolic = self.is_library and self.command.symbolic == "functions"
        if target.definition.type != STT.NOTYPE and (is_symbolic or self.command.export_data):
            why = f"{target.name}, which a linker may take for a function or for a variable"
            self.unknowns.append(ambiguous(why, target.name))

    def _is_preemptible(self, target: ResolvedSymbol, is_listed: bool) -> bool:
        """Rules export.preemptible, export.symbolic and visibility.protected."""
        is_function = target.definition.type == STT.FUNC
        if self.command.symbolic == "functions" and target.definition.type in _MAYBE_FUNCTIONS:
            is_function = self.dialect(_MAYBE_FUNCTIONS[target.definition.type]) == "bound"
        is_symbolic = self.command.symbolic == "all"
        is_symbolic |= self.command.symbolic == "functions" and is_function
        is_symbolic &= self.command.symbolic_weak or target.definition.bind != STB.WEAK
        binds_locally = is_symbolic or self.binds_unlisted
        return target.visibility == STV.DEFAULT and (is_listed or not binds_locally)


def excluded_files(command: Command, members: Sequence[Member]) -> set[str]:
    """The members whose names `--exclude-libs` hides."""
    if not command.exclude_libs:
        return set()
    archives = {name for names in command.exclude_libs for name in re.split("[,:]", names)}
    stored = (m for m in members if m.archive != m.file.name)  # Not those of --start-lib.
    return {m.file.name for m in stored if archives & {"ALL", os.path.basename(m.archive)}}
