"""A finding's signature: one line that is the same in every run.

Files of known failures store signatures, and `diff` compares them. A signature keeps the rule, the
site and the symbol. It drops addresses, which a linker is free to choose. One finding may stand for
several sites, so its signature also keeps the details that list or count the other sites.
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
    """With `quoting`, the signature of a refused link includes the linker's error message."""
    details = [" ".join(detail.split()) for detail in finding.details]
    parts = [f"{finding.rule}: {finding.message}", *filter(_OTHERS.match, details)]
    # All refusals have the same message, so only the linker's own error tells them apart.
    said = [_SPEAKER.sub("", detail) for detail in details if _SPEAKER.match(detail)]
    if finding.rule == "link.sound-link-succeeds" and said and quoting:
        parts.append(f"it said: {' '.join(said[:2])}")
    texts = (" ".join(printable(part).split()).replace("|", "/") for part in parts)
    return mask_addresses(_NEXT.join(texts))


def matches(pattern: str, line: str) -> bool:
    """Whether a pattern matches a signature. `...` matches any text, but does not cross a `|`."""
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


def match_one_to_one(patterns: Sequence[str], lines: Sequence[str]) -> dict[int, int]:
    """Maps as many line indices as possible to the index of a pattern that matches the line.

    No pattern is used twice. This is a maximum bipartite matching, found by augmenting paths."""
    holder: dict[int, int] = {}

    def place(line: int, tried: set[int]) -> bool:
        for index, pattern in enumerate(patterns):
            if index not in tried and matches(pattern, lines[line]):
                tried.add(index)
                if index not in holder or place(holder[index], tried):
                    holder[index] = line
                    return True
        return False

    for line in range(len(lines)):
        place(line, set())
    return {line: index for index, line in holder.items()}
