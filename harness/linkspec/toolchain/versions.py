"""Parses a linker's `--version` line, and matches version numbers against ranges."""

import operator
import re
from collections.abc import Sequence

Version = tuple[int, ...]

_NUMBER = r"\d{1,9}(?:\.\d{1,9})*"
_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
    "": operator.eq,
}
_BOUND = re.compile(rf"\s*({'|'.join(_COMPARISONS)})\s*({_NUMBER})\s*", re.ASCII)


def name_and_version(line: str) -> tuple[str, Version]:
    """Parse a version line, ignoring brackets: `mold 1.10 (compatible with GNU ld)` is mold."""
    bare = re.sub(r"\([^)]*\)?", " ", line)
    found = re.search(rf"(?<!\S)v?({_NUMBER})", bare, re.ASCII)
    name = bare[: found.start()] if found else bare
    return " ".join(name.split()), _numbers(found[1]) if found else ()


def is_called(name: str, wanted: str) -> bool:
    """Whether a linker's name contains the words `wanted`. For example, `Debian LLD` is LLD."""
    return f" {wanted.casefold()} " in f" {name.casefold()} "


def check_range(text: str) -> str:
    in_range((0,), text)
    return text


def in_range(version: Version, text: str) -> bool:
    """Whether a version meets every bound in `text`. Raises ValueError for a malformed range.

    A bound compares only as many numbers as it has, so 14.0.6 matches both `14` and `<=14`."""
    holds = bool(version)
    for bound in text.split(","):
        if not (found := _BOUND.fullmatch(bound)):
            raise ValueError(f"`{text}` is not a range of versions such as `14` or `>=2.40, <2.43`")
        limit = _numbers(found[2])
        holds &= _COMPARISONS[found[1]]((*version, *[0] * len(limit))[: len(limit)], limit)
    return holds


def check_number(text: str) -> str:
    if not re.fullmatch(_NUMBER, text, re.ASCII):
        raise ValueError(f"`{text}` is not a version such as `14` or `2.40`")
    return text


def is_untried(version: Version, tried: Sequence[str]) -> bool:
    return bool(tried) and not any(in_range(version, each) for each in tried)


def may_have(version: Version, faulty: str, tried: Sequence[str]) -> bool:
    """Whether this version is expected to have a bug that is listed for the range `faulty`.

    A version that was never tried is assumed to have the bugs of the latest earlier one that
    was."""
    if in_range(version, faulty):
        return True
    earlier = [_numbers(each) for each in tried if in_range(version, f">{each}")]
    return is_untried(version, tried) and bool(earlier) and in_range(max(earlier), faulty)


def _numbers(text: str) -> Version:
    return tuple(map(int, text.split(".")))
