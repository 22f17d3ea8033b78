"""Carries out the rewrites that `relax.py` has chosen, in bulk.

A rewrite replaces some bytes of code. The references in those bytes are removed, and the rewrite's
own relocations are added as new references to the same target.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from linkmodel.arch.conventions import Rewrite
from linkmodel.arch.fields import write_words
from linkmodel.arch.table import Operand
from linkmodel.formats.elf.tables import Numbers, is_among
from linkmodel.link.columns import numbers, spans
from linkmodel.link.emit.references import References
from linkmodel.link.emit.state import Link

_NO_CHANGE = Rewrite(0, b"")


def counted_from(field: int, rewrite: Rewrite | None) -> Rewrite:
    """Makes a rewrite's offsets relative to the old field, so that similar sites can share it."""
    if rewrite is None:
        return _NO_CHANGE
    relocations = tuple(new._replace(offset=new.offset - field) for new in rewrite.relocations)
    return Rewrite(rewrite.start - field, rewrite.code, relocations)


def carry_out_rewrites(
    link: Link, chosen: Numbers, rewrites: Sequence[Rewrite], which: Numbers
) -> None:
    """Applies `rewrites[which[n]]` to the reference `chosen[n]`, for each n."""
    if not any(rewrite.code for rewrite in rewrites):
        return
    references = link.references
    code = [list(enumerate(rewrite.code, rewrite.start)) for rewrite in rewrites]
    owner, (distance, byte) = _spread(code, which, fields=2)
    rewritten = references.place.take(chosen[owner]).plus(distance)
    with link.anchors.contents(rewritten) as (contents, offsets):
        write_words(contents, offsets, 1, byte)

    relocations = [rewrite.relocations for rewrite in rewrites]
    owner, (distance, type, _, addend) = _spread(relocations, which, fields=4)
    old = references.take(chosen[owner])
    is_for_block = link.rows.where(lambda row: row.operand is Operand.TLS_MODULE_SLOTS)[old.row]
    new = old._replace(
        offset=old.offset + distance,
        row=link.rows.of_types(type),
        target=np.where(is_for_block, link.targets.tls_block, old.target),
        addend=addend,
        position=old.position + distance,
    )
    kept = references.take(~is_among(references.place.keys, rewritten.keys))
    link.references = References.joined(kept, new)


def _spread(
    lists: Sequence[Sequence[tuple[int, ...]]], which: Numbers, fields: int
) -> tuple[Numbers, Numbers]:
    """Concatenates `lists[n]` for each n in `which`.

    Returns the position in `which` that each item came from, and a column for each field of the
    items."""
    counts = numbers(map(len, lists))
    stops = counts.cumsum()
    items = numbers(chain.from_iterable(chain.from_iterable(lists))).reshape(-1, fields)
    owners = np.arange(len(which)).repeat(counts[which])
    return owners, items[spans((stops - counts)[which], stops[which])].T
