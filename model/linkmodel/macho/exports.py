"""The export trie: the symbols that dyld can find in an image. dyld ignores the symbol table."""

from itertools import pairwise
from typing import NamedTuple

from linkmodel.formats.stream import Stream
from linkmodel.macho.abi import EXPORT


class Export(NamedTuple):
    value: int
    """An offset from the image's header, unless it is absolute. For an alias, a library ordinal."""
    flags: int = 0

    @property
    def is_weak(self) -> bool:
        return bool(self.flags & EXPORT.WEAK_DEFINITION)

    @property
    def is_absolute(self) -> bool:
        return self.flags & 3 == EXPORT.ABSOLUTE


def read_exports(trie: Stream) -> dict[str, Export]:
    exports = {}
    pending = [("", 0)] if trie.has_more else []
    seen = set()
    while pending:
        name, trie.at = pending.pop()
        if trie.at in seen:
            trie.refuse("has a loop")
        seen.add(trie.at)
        if own := trie.take(trie.leb()):
            terminal = Stream(trie.what, own)
            flags = terminal.leb()
            exports[name] = Export(terminal.leb(), flags)
        edges = [(trie.string(), trie.leb()) for _ in range(trie.number())]
        labels = sorted(label for label, _ in edges)
        # dyld follows the first edge that matches, so no label may be a prefix of another.
        if any(b.startswith(a) for a, b in pairwise(labels)):
            trie.refuse(f"has two ways to go on from `{name}`")
        pending += ((name + label, child) for label, child in edges)
    return exports
