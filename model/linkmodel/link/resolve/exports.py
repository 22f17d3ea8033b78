"""What other modules may see of a name, in which version, and whether they may replace it."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from linkmodel.formats.elf.abi import STB, STT, STV
from linkmodel.formats.elf.read import demangle
from linkmodel.formats.script.version_script import (
    Pattern,
    VersionNode,
    pattern,
    read_version_script,
)
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, Unknown, ambiguous
from linkmodel.link.inputs.library import Library
from linkmodel.link.options.command import Command, Output
from linkmodel.link.plan import Member, VersionDefinition
from linkmodel.link.script_plan import SYMBOL_RULES
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect

_MAYBE_FUNCTIONS: dict[int, str] = {STT.NOTYPE: "symbolic-untyped", STT.GNU_IFUNC: "symbolic-ifunc"}
_HIDDEN = (STV.HIDDEN, STV.INTERNAL)
_LINKER = Kind.LINKER


class Exports:
    def __init__(
        self,
        command: Command,
        members: Sequence[Member],
        resolved: Mapping[str, ResolvedSymbol],
        dialect: Dialect,
    ) -> None:
        self.command, self.resolved, self.dialect = command, resolved, dialect
        self.is_library = command.output is Output.SHARED
        self.nodes = read_nodes(command, command.version_scripts)
        for where, text in command.version_texts:
            self.nodes += read_version_script(where, text)
        for path in command.requested("retain-symbols-file")[-1:]:
            if dialect("retain-symbols") == "local":
                kept = (Pattern(name, False) for name in command.names_listed_in(path))
                self.nodes.append(VersionNode(None, (), (*kept, pattern("*", is_local=True))))
        self.versions = tuple(VersionDefinition(n.name, n.parents) for n in self.nodes if n.name)
        self.default_version = None
        if command.default_version:
            self.default_version = command.soname or os.path.basename(command.output_path)
            if all(version.name != self.default_version for version in self.versions):
                self.versions = (VersionDefinition(self.default_version, ()), *self.versions)
        lists = read_nodes(command, (*command.dynamic_lists, *command.export_lists))
        self.listed = [p for node in lists for p in node.patterns]
        self.listed += map(pattern, command.export_symbols)
        self.binds_unlisted = bool(command.dynamic_lists) or (
            self.is_library and command.has_built_in_list and dialect("built-in-list") == "bound"
        )
        self.excluded_files = excluded_files(command, members)
        self.unknowns: list[Unknown] = []
        # version.script: an exact name, then a pattern, then `*`. Global beats local, and among
        # patterns the later version wins.
        rules = [(p, node.name) for node in self.nodes for p in node.patterns]
        self.exact = {p.text: (p, v) for p, v in rules[::-1] if not p.is_glob and not p.is_cxx}
        self.patterns = sorted(
            ((p, v) for p, v in rules[::-1] if p.is_glob or p.is_cxx),
            key=lambda rule: (rule[0].is_glob, rule[0].text == "*", rule[0].is_local),
        )

    def decide(
        self, symbols: Mapping[str, ResolvedSymbol], needed: Sequence[Library]
    ) -> dict[str, ResolvedSymbol]:
        if self.command.output is Output.RELOCATABLE:
            return dict(symbols)
        is_dynamic = self.command.is_position_independent or bool(needed)
        names = {target.name for target in symbols.values()}
        mentioned = {name for library in needed for name in names & library.mentioned}
        return {
            key: self._own(target, is_dynamic, target.name in mentioned)
            if target.definition.is_in_output
            else self._foreign(target, is_dynamic)
            for key, target in symbols.items()
        }

    def _foreign(self, target: ResolvedSymbol, is_dynamic: bool) -> ResolvedSymbol:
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

    def _own(self, target: ResolvedSymbol, is_dynamic: bool, is_mentioned: bool) -> ResolvedSymbol:
        definition = target.definition
        if definition.kind is _LINKER and target.rule not in SYMBOL_RULES:
            return target
        version, is_local = self._version(target)
        is_local |= self._is_displaced(target, version)
        if is_local or target.visibility in _HIDDEN or definition.file in self.excluded_files:
            return target.but(is_local=True)  # visibility.hidden-not-exported
        is_listed = bool(self.listed) and any(p.matches(target.name) for p in self.listed)
        if target.rule == "resolution.defsym" and not is_listed:
            self._note_uncertain_type(target)
        is_listed |= self.command.export_data and definition.type == STT.OBJECT
        exported = is_dynamic and (  # export.defined
            self.is_library or self.command.export_dynamic or is_listed or is_mentioned
        )
        version = version or self.default_version
        if not (exported or version or target.version or definition.hidden_version):
            return target  # As most names of a program are.
        return target.but(
            exported=exported and not self._is_contested(target),
            preemptible=self.is_library and self._is_preemptible(target, is_listed),
            version=version,
            hidden_version=definition.hidden_version,
        )

    def _note_uncertain_type(self, target: ResolvedSymbol) -> None:
        """Not every linker gives the name that `--defsym` sets the type of its operand."""
        is_symbolic = self.is_library and self.command.symbolic == "functions"
        if target.definition.type != STT.NOTYPE and (is_symbolic or self.command.export_data):
            why = f"{target.name}, which a linker may take for a function or for a variable"
            self.unknowns.append(ambiguous(why, target.name))

    def _version(self, target: ResolvedSymbol) -> tuple[str | None, bool]:
        if not self.nodes or target.definition.version or target.definition.has_base_version:
            return target.definition.version, False
        matches = (rule for rule in self.patterns if rule[0].matches(target.name))
        rule = self.exact.get(target.name) or next(matches, None)
        if rule and rule[0].is_glob and not rule[0].is_local:
            order = [node.name for node in self.nodes]
            for other, version in matches:  # Some linkers let the later version win even so.
                is_later = order.index(version) > order.index(rule[1])
                if other.is_local and (other.text == "*") == (rule[0].text == "*") and is_later:
                    why = f"{target.name}, which a later version's pattern makes local"
                    self.unknowns.append(ambiguous(why, target.name))
        return (rule[1], rule[0].is_local) if rule else (None, False)

    def _is_displaced(self, target: ResolvedSymbol, version: str | None) -> bool:
        """A script would give `f` the version in which `.symver` has put an `f` already."""
        twin = version is not None and self.resolved.get(f"{target.name}@{version}")
        return bool(twin and twin.definition.is_in_output and not target.definition.version)

    def _is_contested(self, target: ResolvedSymbol) -> bool:
        """Linkers differ on a `.symver` name whose version is undeclared or makes it local, and
        on one that another version lists as local."""
        if target.definition.version is None and not target.definition.has_base_version:
            return False
        exact = (p for n in self.nodes for p in n.patterns if p.is_local and not p.is_glob)
        if any(p.matches(target.name) for p in exact):
            return True
        if target.definition.has_base_version:
            return False
        node = next((n for n in self.nodes if n.name == target.definition.version), None)
        matched = [p for p in node.patterns if p.matches(target.name)] if node else []
        matched = [p for p in matched if p.text != "*"] or matched
        return node is None or (bool(matched) and all(p.is_local for p in matched))

    def _is_preemptible(self, target: ResolvedSymbol, is_listed: bool) -> bool:
        """export.preemptible, export.symbolic, visibility.protected"""
        is_function = target.definition.type == STT.FUNC
        if self.command.symbolic == "functions" and target.definition.type in _MAYBE_FUNCTIONS:
            is_function = self.dialect(_MAYBE_FUNCTIONS[target.definition.type]) == "bound"
        is_symbolic = self.command.symbolic == "all"
        is_symbolic |= self.command.symbolic == "functions" and is_function
        is_symbolic &= self.command.symbolic_weak or target.definition.bind != STB.WEAK
        binds_locally = is_symbolic or self.binds_unlisted
        return target.visibility == STV.DEFAULT and (is_listed or not binds_locally)

    def check(self, symbols: Mapping[str, ResolvedSymbol]) -> Iterator[LinkError]:
        declared = {version.name for version in self.versions}
        defined = [t for t in symbols.values() if t.definition.is_in_output]
        for target in defined if self.is_library else ():
            if (version := target.definition.version) and version not in declared:
                message = (
                    f"{target.name} in {target.definition.file} has the version {version},"
                    " which no version script declares"
                )
                certainty = PermittedError if target.is_local else LinkError
                yield certainty(ErrorKind.VERSION, "version.is-defined", message, target.name)
            elif target.definition.has_base_version:
                message = f"{target.name} in {target.definition.file} has an empty version"
                yield PermittedError(ErrorKind.VERSION, "version.is-defined", message, target.name)
        scripted = defined if self.nodes else ()
        for target in (t for t in scripted if self._is_displaced(t, self._version(t)[0])):
            message = f"{target.name} has one version both from the script and from .symver"
            rule = "resolution.no-duplicates"
            yield PermittedError(ErrorKind.DUPLICATE, rule, message, target.name)
        names = {target.name for target in scripted}
        exact = [p for node in self.nodes for p in node.patterns if not p.is_glob]
        demangled = set(map(demangle, names)) if any(p.is_cxx for p in exact) else names
        for listed in exact if not self.command.undefined_version else ():
            if (name := listed.text) not in (demangled if listed.is_cxx else names):
                is_certain = not listed.is_local and (
                    self.command.undefined_version is False
                    or self.dialect("undefined-version") == "refused"
                )
                message = f"the version script names {name}, which nothing defines"
                error = LinkError(ErrorKind.VERSION, "version.script", message, name)
                is_asked = self.command.undefined_version is False  # GNU ld skips local names.
                yield error if is_certain else error.violation() if is_asked else error.permitted()
        for parent in (p for v in self.versions for p in v.parents if p not in declared):
            message = f"the version script builds on {parent}, which it does not declare"
            yield PermittedError(ErrorKind.VERSION, "version.is-defined", message)


def excluded_files(command: Command, members: Sequence[Member]) -> set[str]:
    """The members whose names `--exclude-libs` hides."""
    if not command.exclude_libs:
        return set()
    archives = {name for names in command.exclude_libs for name in re.split("[,:]", names)}
    stored = (m for m in members if m.archive != m.file.name)  # Not those of --start-lib.
    return {m.file.name for m in stored if archives & {"ALL", os.path.basename(m.archive)}}


def read_nodes(command: Command, paths: Sequence[str]) -> list[VersionNode]:
    scripts = (read_version_script(path, command.searched_file(path)) for path in paths)
    return [node for script in scripts for node in script]
