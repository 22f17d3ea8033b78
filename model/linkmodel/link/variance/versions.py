"""Uses of symbol versions on which sound linkers disagree, and that no dialect choice covers.

The plan follows one reading of each, and records that another is possible.
"""

from collections.abc import Iterable, Iterator, Sequence

from linkmodel.formats.script.version_script import Pattern, VersionNode
from linkmodel.link.errors import Unknown, ambiguous
from linkmodel.link.symbols import Definition, ResolvedSymbol


def competing_versions(
    key: str, definitions: Sequence[Definition], all_are_strong: bool
) -> Iterator[Unknown]:
    """Some linkers treat a weak `f@@V` and another `f` as one symbol, and some keep both."""
    versions = {definition.version for definition in definitions}
    places = {(definition.file, definition.section, definition.value) for definition in definitions}
    if len(versions) > 1 and len(places) > 1 and not all_are_strong:
        why = f"definitions of {key} in different versions, not all of them strong"
        yield ambiguous(why, key.partition("@")[0])
    defaults = {(each.file, each.version) for each in definitions if each.version}
    if len(defaults) > len(dict(defaults)):  # GNU ld refuses this, and others choose one.
        yield ambiguous(f"{key}, to which one object gives two default versions", key)


def later_local_patterns(
    name: str,
    winner: tuple[Pattern, str | None],
    others: Iterable[tuple[Pattern, str | None]],
    nodes: Sequence[VersionNode],
) -> Iterator[Unknown]:
    """A global pattern beats a local one, but some linkers let a later version's local one win.

    `winner` and `others` are the patterns that match the name, each with its version."""
    order = [node.name for node in nodes]
    for other, version in others:
        is_later = order.index(version) > order.index(winner[1])
        if other.is_local and (other.text == "*") == (winner[0].text == "*") and is_later:
            yield ambiguous(f"{name}, which a later version's pattern makes local", name)


def is_export_contested(target: ResolvedSymbol, nodes: Sequence[VersionNode]) -> bool:
    """Whether only some linkers export this symbol, which has its version from `.symver`.

    That is so if its version is undeclared or makes it local, or another lists it as local."""
    if target.definition.version is None and not target.definition.has_base_version:
        return False
    exact = (p for n in nodes for p in n.patterns if p.is_local and not p.is_glob)
    if any(p.matches(target.name) for p in exact):
        return True
    if target.definition.has_base_version:
        return False
    node = next((n for n in nodes if n.name == target.definition.version), None)
    matched = [p for p in node.patterns if p.matches(target.name)] if node else []
    matched = [p for p in matched if p.text != "*"] or matched
    return node is None or (bool(matched) and all(p.is_local for p in matched))
