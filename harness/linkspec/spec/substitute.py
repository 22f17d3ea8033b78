"""Replaces words throughout a spec, much as the C preprocessor would.

Both `vary` and `matrix` work this way. Sources stay plain C, there is no template syntax to clash
with YAML or assembly, and nothing in a spec is ever run as Python.
"""

import re
from collections.abc import Mapping

from linkspec.spec.document import MAX_SIZE, Document, Where
from linkspec.spec.values import Misstated

WORD = re.compile(r"\w+", re.ASCII)
_LEFT_ALONE = ("title", "rule", "vary")


def substitute(
    document: Document, values: Mapping[str, str], origin: str
) -> tuple[Document, set[str]]:
    """Return the document with the words replaced, and all the words that occur in it.

    `origin` is the key that gave the values, for error messages. Raises Misstated."""
    met: set[str] = set()
    room = MAX_SIZE
    lines = dict(document.lines)

    def value_of(match: re.Match[str]) -> str:
        nonlocal room
        met.add(match[0])
        room -= len(values.get(match[0], ""))
        if room < 0:
            raise Misstated("the spec is too large, with these words replaced", origin)
        return values.get(match[0], match[0])

    def replace(value: object, old: Where, new: Where) -> object:
        if old in document.lines:
            lines[new] = document.lines[old]
        is_path = len(old) == 3 and (old[0], old[2]) == ("sources", "file")
        if is_path or (old and old[0] in _LEFT_ALONE):
            return value
        if isinstance(value, list):
            return [replace(item, (*old, n), (*new, n)) for n, item in enumerate(value)]
        if isinstance(value, dict):
            keys = {key: WORD.sub(value_of, key) if old else key for key in value}
            if len(set(keys.values())) < len(keys):
                raise Misstated("two of its keys are the same once they are varied", *old)
            return {to: replace(value[key], (*old, key), (*new, to)) for key, to in keys.items()}
        return WORD.sub(value_of, str(value))

    return Document(replace(document.data, (), ()), lines), met
