"""Compares what a spec states with the entries that were found, and words the difference."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from linkspec.facts.reader import Entry, Traits
from linkspec.spec.file_facts import Hex
from linkspec.spec.values import Record


class Phrases(NamedTuple):
    """The complaints about one kind of entry. `complaint` fills in the fields."""

    unwanted: str = "has {what}, which should be absent"
    missing: str = "lacks {what}"
    different: str = "has {what} with {wrong}"
    deferred: str | None = None
    """Takes the place of `different` where only a deferred trait differs."""


_NO_RELOCATION = "has no relocation {name}"
_RELOCATION = Phrases("has the relocation {nearest}", _NO_RELOCATION, _NO_RELOCATION)

# Known-failure files match on these words, so each format keeps the wording that it was released
# with.
_PHRASES = {
    ("elf", "header"): Phrases(deferred="starts at {found[entry]}, not {stated[entry]}"),
    ("elf", "section"): Phrases(missing="has no section {name}"),
    ("elf", "symbol"): Phrases(missing="has no symbol {name}"),
    ("elf", "relocation"): _RELOCATION._replace(
        different=_NO_RELOCATION + "; the nearest is {nearest}"
    ),
    ("elf", "export"): Phrases(
        "exports {all}", "does not export {name}", "exports {all}, not {name}{stated[version]}"
    ),
    ("elf", "segment"): Phrases(
        "has a {name}, with flags {found[flags]}",
        "has no {name}",
        "has no {name} {wanted}, only {all}",
    ),
    ("elf", "tag"): Phrases(
        missing="has no {what}", different="has {what} {all}, not {stated[path]}"
    ),
    ("elf", "flags"): Phrases(missing="has no {what}", different="has {what} without {keys}"),
    ("macho", "segment"): Phrases(different="lacks {what}"),
    ("macho", "relocation"): Phrases(different="lacks {what}"),
    ("pe", "relocation"): _RELOCATION,
}


class _Comparison(NamedTuple):
    distance: int
    wrong: list[str]
    found: Traits
    is_deferred: bool


def complaint(
    form: str, kind: str, name: str, facts: object, entries: Iterable[Entry], **fields: str
) -> str | None:
    """What is wrong, or None if some entry matches `facts`. If they say `absent`, none may
    match."""
    stated, entries = stated_traits(facts, "absent"), list(entries)
    is_absent = facts == "absent" or stated_traits(facts).get("absent", False)
    best = min((_compare(stated, e) for e in entries), key=lambda c: c.distance, default=None)
    if bool(best and not best.wrong) != is_absent:
        return None
    phrases = _PHRASES.get((form, kind), Phrases())
    name = name or describe(stated)
    fields = {"name": name, "what": f"{'an' if kind[0] in 'ei' else 'a'} {kind} {name}"} | fields
    if best is None:
        return phrases.missing.format(**fields)
    different = (best.is_deferred and phrases.deferred) or phrases.different
    return (phrases.unwanted if is_absent else different).format(
        **fields,
        stated=stated,
        found=best.found,
        nearest=describe(best.found),
        wrong="; ".join(best.wrong),
        keys=listing(key for key in stated if stated[key] != best.found.get(key)),
        all=listing(entry.label for entry in entries),
    )


def _compare(stated: Traits, entry: Entry) -> _Comparison:
    late = {key: value for key, value in entry.deferred.items() if key in stated}
    if wrong := differences({k: v for k, v in stated.items() if k not in late}, entry.traits):
        found = {**entry.traits, **dict.fromkeys(late, "...")}
        return _Comparison(len(wrong) + len(late), wrong, found, False)
    for value in late.values():
        if isinstance(value, Exception):
            raise value
    wrong = differences({key: stated[key] for key in late}, late)
    return _Comparison(len(wrong), wrong, {**entry.traits, **late}, True)


def differences(stated: Traits, found: Traits) -> list[str]:
    wrong = [
        f"{key} {_show(found[key])}, not {_show(value)}"
        for key, value in stated.items()
        if key not in ("contains", "indirect") and found[key] != value
    ]
    lacking = (n for n in stated.get("contains", ()) if needle_bytes(n) not in found["contains"])
    wrong += [f"contents that lack {needle_text(needle)}" for needle in lacking]
    if "indirect" in stated and sorted(found["indirect"]) != sorted(stated["indirect"]):
        wrong.append(f"indirect {listing(found['indirect'])}, not {listing(stated['indirect'])}")
    return wrong


def stated_traits(facts: object, *but: str) -> dict[str, Any]:
    """The keys that the spec gave, without those in `but`. Empty for a word such as `present`."""
    if isinstance(facts, Record):
        facts = {key: value for key, value in facts if key in facts.model_fields_set}
    return {k: v for k, v in facts.items() if k not in but} if isinstance(facts, dict) else {}


def stated_export(facts: object, *but: str) -> Traits:
    if isinstance(facts, str):
        return {"version": facts}
    return {"absent": facts is False} | stated_traits(facts, *but)


def export(name: str, version: str | None, is_hidden: bool) -> Entry:
    mark = "" if version is None else f"{'@' if is_hidden else '@@'}{version}"
    return Entry({"version": mark}, name + mark)


def needs(found: Iterable[str], stated: Iterable[str]) -> str:
    return f"needs {listing(found)}, not {listing(stated)}"


def word_for(value: int, words: Mapping[str, int]) -> str:
    return next((word for word, known in words.items() if known == value), hex(value))


def letters_for(flags: int, letters: Mapping[str, int]) -> str:
    return "".join(letter for letter, bit in letters.items() if flags & bit)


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
