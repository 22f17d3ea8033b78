"""lld's strategy: a member that was passed stays available, and is extracted on reference.

The inputs are still visited from left to right, and the first definition still wins. But each
name in an archive's index is remembered as a *lazy symbol*. A later reference to it extracts the
member at once, so `libx.a main.o` links and groups are not needed.
"""

from collections.abc import Iterable, Iterator

from linkmodel.link.errors import ambiguous
from linkmodel.link.inputs.archive import InputArchive, LazyMember
from linkmodel.link.resolve.extraction.left_to_right import LeftToRight
from linkmodel.link.resolve.extraction.table import SymbolTable


class LazySymbols(LeftToRight):
    def __init__(self, table: SymbolTable) -> None:
        super().__init__(table)
        self._lazy: dict[str, list[LazyMember]] = {}
        self._seen: set[InputArchive] = set()

    def read_index(self, archive: InputArchive) -> Iterable[tuple[str, LazyMember]]:
        return archive.index if archive in self._seen else self._remember(archive)

    def _remember(self, archive: InputArchive) -> Iterator[tuple[str, LazyMember]]:
        self._seen.add(archive)
        for key, member in archive.index:
            self._lazy.setdefault(key, []).append(member)
            yield key, member

    def on_references(self, keys: list[str]) -> None:
        """archive.search-order: depth first, so a member's references precede its user's next."""
        table, stack = self.table, keys[::-1]
        while stack:
            key = stack.pop()
            if member := self.lazy_member(key):
                if key in table.hidden and any(key in m.library.exports for m in table.mentions):
                    why = f"a hidden {key} that a library and a passed member offer"
                    table.errors.append(ambiguous(why, key, is_confined=False))
                stack += reversed(table.extract(member, key))

    def lazy_member(self, key: str) -> LazyMember | None:
        for member in self._lazy.get(key, ()):
            if self.table.calls_for(key, member) and not any(self.preferred_to(key, member)):
                return member
        return None
