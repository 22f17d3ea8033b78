"""Shared libraries during extraction. Their undefined symbols extract members as an object's do.

A library under --as-needed counts as unused until it satisfies a reference that came before it
(rule library.as-needed).
"""

from collections.abc import Iterable

from linkmodel.formats.elf.abi import STB
from linkmodel.link.inputs.library import Library
from linkmodel.link.resolve.extraction.table import SymbolTable


def visit_library(table: SymbolTable, at: int) -> list[str]:
    """Looks at the library of `table.mentions[at]`, and returns the references that it adds."""
    library, as_needed, is_unused, _ = table.mentions[at]
    if not is_unused:
        return []
    if not as_needed or _is_needed(table, library):
        table.mentions[at] = table.mentions[at]._replace(is_unused=False)
    references = [s.name for s in library.undefined if s.bind != STB.WEAK and not s.version]
    if not references or not table.mentions[at].takes_part(table.dialect):
        return []
    for name in references:
        table.wanted.setdefault(name, library.name)
    return references


def _is_needed(table: SymbolTable, library: Library) -> bool:
    """Whether the library satisfies a reference that nothing has satisfied so far."""
    active = [mention.library for mention in table.mentions if not mention.is_unused]

    def satisfies(keys: Iterable[str]) -> bool:
        return any(
            key in table.hidden or not any(key in other.exports for other in active)
            for key in keys
            if key in library.exports and key not in table.defined
        )

    # A reference from another library counts only if no library has this one in DT_NEEDED.
    is_listed = any(library.needed_name in other.image.needed for other in active)
    indirect = (s.name for other in active for s in other.undefined if s.bind != STB.WEAK)
    from_ir = table.wanted_by_ir & library.exports.keys() if table.wanted_by_ir else set()
    return (
        satisfies(table.wanted_by_objects)
        or satisfies(key for key in from_ir if not library.exports[key].version)
        or (satisfies(from_ir) and table.dialect("lto-as-needed") == "any")
        or (not is_listed and satisfies(indirect))
        or _replaces_common(table, library)
        or (satisfies(table.weak_references) and table.dialect("as-needed-weak") == "kept")
    )


def _replaces_common(table: SymbolTable, library: Library) -> bool:
    """Whether the library initialises a COMMON symbol (rule resolution.common-vs-library)."""
    shared = table.defined.keys() & library.exports.keys()
    exports = (library.exports[key] for key in shared if table.defined[key][0].is_common)
    has_value = any(s.bind != STB.WEAK and library.is_initialised(s.value) for s in exports)
    return has_value and table.dialect("common-vs-library") == "library"
