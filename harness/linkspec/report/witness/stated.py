"""Witnesses for the facts that a spec states about a file."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from linkspec.facts.wording import needle_bytes, needle_text
from linkspec.report.witness.kinds import NONE, Claims, FileWitness, Query, one_of, other_than
from linkspec.report.witness.symbols import DYNAMIC, STATIC
from linkspec.spec.file_facts import (
    FileFacts,
    HeaderFacts,
    Hex,
    RelocationFacts,
    SectionFacts,
    SegmentFacts,
    SymbolFacts,
)
from linkspec.spec.vocabulary import FLAG_TAGS

_READELF_FLAGS = "WAXMSILOGTCE"


def stated_witnesses(facts: FileFacts, only: str = "") -> Iterator[FileWitness]:
    """`only` selects one fact by its key, such as `sections..bss`."""
    for key, claims in _CLAIMS.items():
        stated = getattr(facts, key)
        if key in ("header", "needed"):
            stated = {} if stated is None else {"": stated}
        for name, each in stated.items() if isinstance(stated, dict) else enumerate(stated):
            if only in ("", key, f"{key}.{name}"):
                yield from (FileWitness(says, test, ("",)) for says, test in claims(name, each))


def _presence(what: str, found: Query, is_absent: bool) -> Claims:
    test = one_of(found, NONE) if is_absent else other_than(found, NONE)
    yield f"{what} should be {'absent' if is_absent else 'present'}", test


def _bytes(needle: str | Hex, is_wanted: bool, section: str = "") -> Claims:
    found = Query("holds", needle_bytes(needle).hex(" "), section)
    says = f"should {'contain' if is_wanted else 'lack'} {needle_text(needle)}"
    yield f"{section or 'the file'} {says}", one_of(found, "yes" if is_wanted else "no")


def _section(name: str, stated: SectionFacts | str) -> Claims:
    yield from _presence(f"the section {name}", Query("section", name, "name"), stated == "absent")
    if isinstance(stated, str):
        return
    fields = {"size": stated.size, "align": stated.align, "type": stated.type}
    if stated.flags is not None:
        fields["flags"] = "".join(flag for flag in _READELF_FLAGS if flag in stated.flags)
    for field, value in fields.items():
        if value is not None:
            test = one_of(Query("section", name, field), str(value).upper())
            yield f"the section {name} should have {field} {value}", test
    for needle in stated.contains:
        yield from _bytes(needle, True, name)


def _symbol(name: str, stated: SymbolFacts | str) -> Claims:
    is_undefined = isinstance(stated, SymbolFacts) and stated.section == "undefined"

    def field(which: str) -> Query:
        return Query("undefined" if is_undefined else "defined", STATIC, f"{name}@*", which)

    yield from _presence(f"the symbol {name}", field("name"), stated == "absent")
    if isinstance(stated, str):
        return
    for which in ("bind", "type", "visibility", "size"):
        if (value := getattr(stated, which)) is not None:
            yield f"{name} should have {which} {value}", one_of(field(which), str(value).upper())
    if stated.value is not None:
        yield f"{name} should be {stated.value:#x}", one_of(field("number"), stated.value)


def _export(name: str, stated: bool | str) -> Claims:
    spelled = f"{name}{stated if isinstance(stated, str) else '@*'}"
    found = Query("defined", DYNAMIC, spelled, "name")
    yield from _presence(f"the export {spelled.removesuffix('@*')}", found, not stated)


def _tag(name: str, stated: str) -> Claims:
    tag = name.upper()
    yield from _presence(f"DT_{tag}", Query("tag", tag), stated == "absent")
    if stated not in ("absent", "present"):
        for word in stated.upper().split() if name in FLAG_TAGS else [stated]:
            yield f"DT_{tag} should have {word}", one_of(Query("has_word", tag, word), "yes")


def _needed(_: str, stated: tuple[str, ...]) -> Claims:
    listed = " ".join(stated) or NONE
    yield f"DT_NEEDED should be: {listed}", one_of(Query("tag", "NEEDED"), listed)


def _relocation(_: int, stated: RelocationFacts) -> Claims:
    found = Query("has_relocation", stated.type or "", stated.symbol or "")
    what = " against ".join(filter(None, (stated.type or "relocation", stated.symbol)))
    says = f"there should be {'no' if stated.absent else 'a'} {what}"
    yield says, one_of(found, "no" if stated.absent else "yes")


def _segment(_: int, stated: SegmentFacts) -> Claims:
    """A file has several `load` segments, so those are left to the witnesses made from the plan."""
    name = stated.type.upper()
    if name == "LOAD" or stated.holds or stated.without:
        return
    found = Query("segment", name)
    if stated.flags is None:
        yield from _presence(f"PT_{name}", found, stated.absent)
        return
    flags = "".join(flag for flag in "RWX" if flag in stated.flags).replace("X", "E")
    test = other_than(found, flags) if stated.absent else one_of(found, flags)
    yield f"PT_{name} should {'not ' if stated.absent else ''}have the flags {flags}", test


def _header(_: str, stated: HeaderFacts) -> Claims:
    if stated.type:
        yield f"the type should be {stated.type}", one_of(Query("file_type"), stated.type.upper())
    if entry := stated.entry:
        address = Query("literal", entry) if entry[0].isdigit() else Query("at", entry, 0)
        test = one_of(Query("entry_point"), Query("hex", address))
        yield f"the entry point should be {entry}", test


_CLAIMS: Mapping[str, Callable[[Any, Any], Claims]] = {
    "header": _header,
    "sections": _section,
    "symbols": _symbol,
    "exports": _export,
    "dynamic": _tag,
    "needed": _needed,
    "relocations": _relocation,
    "segments": _segment,
    "contains": lambda _, needle: _bytes(needle, True),
    "lacks": lambda _, needle: _bytes(needle, False),
}
