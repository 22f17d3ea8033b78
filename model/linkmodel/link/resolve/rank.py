"""The ranks of definitions, by which `precedence.py` chooses one. The higher rank wins."""

from enum import IntEnum

from linkmodel.formats.elf.abi import STB
from linkmodel.formats.elf.file import Symbol


class Rank(IntEnum):
    WEAK = 1
    COMMON = 2
    STRONG = 3


# The rule by which the best definition beats the next best.
RULES = {
    (Rank.STRONG, Rank.STRONG): "resolution.first-duplicate-wins",
    (Rank.STRONG, Rank.COMMON): "resolution.strong-beats-common",
    (Rank.STRONG, Rank.WEAK): "resolution.strong-beats-weak",
    (Rank.COMMON, Rank.COMMON): "resolution.common-largest",
    (Rank.COMMON, Rank.WEAK): "resolution.common-beats-weak",
    (Rank.WEAK, Rank.WEAK): "resolution.weak-vs-weak",
}

_BY_BINDING = [Rank.WEAK if bind == STB.WEAK else Rank.STRONG for bind in range(16)]


def symbol_rank(symbol: Symbol) -> Rank:
    return Rank.COMMON if symbol.is_common else _BY_BINDING[symbol.bind]
