"""Symbol versions: how a library changes a function without breaking the programs that use it.

Suppose that `get` must change its behaviour. Programs that are already linked need the old `get`,
and new ones should have the new. So the library keeps both, under one name with two *versions*:

    int old_get(void) { return 1; }    __asm__(".symver old_get, get@V1");
    int new_get(void) { return 2; }    __asm__(".symver new_get, get@@V2");

`@@` marks the *default* version. The rule is that a plain reference to `get` resolves to the
default, and that the linker records this version in its output, as `get@V2` (rule version.import).
The loader then looks for that name and version. A program that was linked when V1 was the default
still asks for `get@V1`, and gets the old code. A program that needs V2 does not start with a
library that lacks it, which is the familiar error "version `GLIBC_2.34' not found".

A *version script* declares a library's versions. It also gives a version to each symbol that has
none from `.symver`, or makes the symbol local, so that it is not exported:

    V1 { global: get; put; local: *; };
    V2 { global: put_*; } V1;

If several entries match a symbol, an exact name beats a pattern, and a pattern beats `*`. Among
patterns, global beats local, and then the later version wins (rule version.script).

This module gives the output's own symbols their versions. `link/inputs/library.py` offers a
library's default versions to plain references, and `link/emit/tables/versions.py` writes the
tables. Try `linkspec explain visibility/default-version`.
"""

import os
from collections.abc import Iterator, Mapping, Sequence

from linkmodel.formats.elf.read import demangle
from linkmodel.formats.script.version_script import (
    Pattern,
    VersionNode,
    pattern,
    read_version_script,
)
from linkmodel.link.errors import ErrorKind, LinkError, PermittedError, Unknown
from linkmodel.link.options.command import Command, Output
from linkmodel.link.plan import VersionDefinition
from linkmodel.link.symbols import ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect
from linkmodel.link.variance.versions import later_local_patterns


class Versions:
    """The version scripts of a link."""

    def __init__(
        self, command: Command, resolved: Mapping[str, ResolvedSymbol], dialect: Dialect
    ) -> None:
        self.command, self.resolved, self.dialect = command, resolved, dialect
        self.nodes = read_nodes(command, command.version_scripts)
        for where, text in command.version_texts:
            self.nodes += read_version_script(where, text)
        for path in command.requested("retain-symbols-file")[-1:]:
            if dialect("retain-symbols") == "local":
                kept = (Pattern(name, False) for name in command.names_listed_in(path))
                self.nodes.append(VersionNode(None, (), (*kept, pattern("*", is_local=True))))
        self.declared = tuple(VersionDefinition(n.name, n.parents) for n in self.nodes if n.name)
        self.default = None
        if command.default_version:
            self.default = command.soname or os.path.basename(command.output_path)
            if all(version.name != self.default for version in self.declared):
                self.declared = (VersionDefinition(self.default, ()), *self.declared)
        self.unknowns: list[Unknown] = []
        # Sort the patterns so that the first that matches a name is the one that wins.
        rules = [(p, node.name) for node in self.nodes for p in node.patterns]
        self.exact = {p.text: (p, v) for p, v in rules[::-1] if not p.is_glob and not p.is_cxx}
        self.patterns = sorted(
            ((p, v) for p, v in rules[::-1] if p.is_glob or p.is_cxx),
            key=lambda rule: (rule[0].is_glob, rule[0].text == "*", rule[0].is_local),
        )

    def assign(self, target: ResolvedSymbol) -> tuple[str | None, bool]:
        """Returns the version of a symbol that the output defines, and whether it is made local."""
        if not self.nodes or target.definition.version or target.definition.has_base_version:
            return target.definition.version, False
        matches = (rule for rule in self.patterns if rule[0].matches(target.name))
        rule = self.exact.get(target.name) or next(matches, None)
        if rule is None:
            return None, False
        if rule[0].is_glob and not rule[0].is_local:
            self.unknowns += later_local_patterns(target.name, rule, matches, self.nodes)
        return rule[1], rule[0].is_local

    def is_displaced(self, target: ResolvedSymbol, version: str | None) -> bool:
        """Whether the script would give `f` a version in which `.symver` has already put an `f`."""
        twin = version is not None and self.resolved.get(f"{target.name}@{version}")
        return bool(twin and twin.definition.is_in_output and not target.definition.version)

    def check(self, symbols: Mapping[str, ResolvedSymbol]) -> Iterator[LinkError]:
        declared = {version.name for version in self.declared}
        defined = [t for t in symbols.values() if t.definition.is_in_output]
        if self.command.output is Output.SHARED:
            yield from _check_declared(defined, declared)
        if self.nodes:
            yield from self._check_script(defined)
        for parent in (p for v in self.declared for p in v.parents if p not in declared):
            message = f"the version script builds on {parent}, which it does not declare"
            yield PermittedError(ErrorKind.VERSION, "version.is-defined", message)

    def _check_script(self, defined: Sequence[ResolvedSymbol]) -> Iterator[LinkError]:
        for target in (t for t in defined if self.is_displaced(t, self.assign(t)[0])):
            message = f"{target.name} has one version both from the script and from .symver"
            rule = "resolution.no-duplicates"
            yield PermittedError(ErrorKind.DUPLICATE, rule, message, target.name)
        if self.command.undefined_version:
            return
        names = {target.name for target in defined}
        exact = [p for node in self.nodes for p in node.patterns if not p.is_glob]
        demangled = set(map(demangle, names)) if any(p.is_cxx for p in exact) else names
        for listed in exact:
            if (name := listed.text) not in (demangled if listed.is_cxx else names):
                is_certain = not listed.is_local and (
                    self.command.undefined_version is False
                    or self.dialect("undefined-version") == "refused"
                )
                message = f"the version script names {name}, which nothing defines"
                error = LinkError(ErrorKind.VERSION, "version.script", message, name)
                yield error if is_certain else error.permitted()


def _check_declared(defined: Sequence[ResolvedSymbol], declared: set[str]) -> Iterator[LinkError]:
    """In a library, each version that `.symver` gives must be declared by a version script."""
    for target in defined:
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


def read_nodes(command: Command, paths: Sequence[str]) -> list[VersionNode]:
    scripts = (read_version_script(path, command.searched_file(path)) for path in paths)
    return [node for script in scripts for node in script]
