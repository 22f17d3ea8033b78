"""A finding as one line that is the same in every run, so that it can be named and compared.

The line keeps the rule, the site and the symbol. It drops addresses, which are the linker's to
choose. One finding may stand for several sites, so it keeps what the details say of the others.
"""

import re
from collections.abc import Sequence

from linkspec.report.text import printable
from linkspec.results import Finding, mask_addresses

ANY = "..."
_NEXT = " | "
_OTHERS = re.compile(r"also at |and \d+ more|writes |stderr: ")
_SPEAKER = re.compile(r"^it said: (\S+: )?")


def signature(finding: Finding, quoting: bool = True) -> str:
    details = [" ".join(detail.split()) for detail in finding.details]
    parts = [f"{finding.rule}: {finding.message}", *filter(_OTHERS.match, details)]
    # All refusals have one message. The linker's own words tell them apart.
    said = [_SPEAKER.sub("", detail) for detail in details if _SPEAKER.match(detail)]
    if finding.rule == "link.sound-link-succeeds" and said and quoting:
        parts.append(f"it said: {' '.join(said[:2])}")
    texts = (" ".join(printable(part).split()).replace("|", "/") for part in parts)
    return mask_addresses(_NEXT.join(texts))


def names(pattern: str, line: str) -> bool:
    """`...` in a pattern is any text within one part of the line."""
    wanted, parts = " ".join(pattern.split()).split(_NEXT), line.split(_NEXT)
    return len(wanted) == len(parts) and all(
        fits(part, want.split(ANY)) for want, part in zip(wanted, parts, strict=True)
    )


def fits(text: str, pieces: Sequence[str]) -> bool:
    """Whether the text is these pieces, in order, with anything between them."""
    if len(pieces) == 1:
        return text == pieces[0]
    first, *middle, last = map(re.escape, pieces)
    return bool(re.fullmatch(first + "".join(f"(?>.*?{p})" for p in middle) + f".*{last}", text))


def pair_off(patterns: Sequence[str], lines: Sequence[str]) -> dict[int, int]:
    """For as many lines as can be, the index of a pattern that names it. None is used twice."""
    holder: dict[int, int] = {}

    def place(line: int, tried: set[int]) -> bool:
        for index, pattern in enumerate(patterns):
            if index not in tried and names(pattern, lines[line]):
                tried.add(index)
                if index not in holder or place(holder[index], tried):
                    holder[index] = line
                    return True
        return False

    for line in range(len(lines)):
        place(line, set())
    return {line: index for index, line in holder.items()}
