"""Comparing what a spec states with what was found, in the spec's own words."""

from collections.abc import Iterable, Mapping

from linkspec.spec.file_facts import Hex
from linkspec.spec.values import Record

Traits = Mapping[str, object]
"""One section, symbol, relocation or segment, under the keys that a spec has for it."""


def word_for(value: int, words: Mapping[str, int]) -> str:
    return next((word for word, known in words.items() if known == value), hex(value))


def letters_for(flags: int, letters: Mapping[str, int]) -> str:
    return "".join(letter for letter, bit in letters.items() if flags & bit)


def in_order(stated: str, letters: Mapping[str, int]) -> str:
    return "".join(letter for letter in letters if letter in stated)


def stated_traits(facts: Record, *but: str) -> dict[str, object]:
    return {key: value for key, value in facts if key in facts.model_fields_set and key not in but}


def differences(stated: Traits, found: Traits) -> list[str]:
    return [
        f"{key} {_show(found[key])}, not {_show(value)}"
        for key, value in stated.items()
        if found[key] != value
    ]


def closest(candidates: Iterable[list[str]]) -> str:
    """Of several entries' differences, the fewest. Empty if one entry has none."""
    fewest: list[str] = min(candidates, key=len)
    return "; ".join(fewest)


def describe(traits: Traits) -> str:
    return "{" + ", ".join(f"{key}: {_show(value)}" for key, value in traits.items()) + "}"


def listing(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"


def needle_bytes(needle: str | Hex) -> bytes:
    return bytes.fromhex(needle.hex) if isinstance(needle, Hex) else needle.encode(errors="replace")


def needle_text(needle: str | Hex) -> str:
    return f"the bytes {needle.hex}" if isinstance(needle, Hex) else repr(needle)


def _show(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_show, value))}]"
    return "none" if value in ("", None) else str(value)
