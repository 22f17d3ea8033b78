"""`needed`, `exports` and `dynamic`: what the loader reads, found without section headers."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from linkmodel.formats.elf.abi import DF, DT, ET
from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.facts import wording
from linkspec.backends.elf.facts.subject import Subject
from linkspec.backends.elf.facts.symbols import is_private
from linkspec.spec.vocabulary import FLAG_TAGS, TAGS


def check_needed(subject: Subject, stated: Sequence[str]) -> str | None:
    libraries = _own_libraries(subject.folder)
    known = {*libraries.values(), *map(os.path.basename, libraries)}
    own = [e for e in subject.image.needed if e in known or os.path.basename(e) in known]
    if len(own) == len(stated) and all(
        names_library(name, entry, libraries.get(os.path.normpath(name)))
        for name, entry in zip(stated, own, strict=True)
    ):
        return None
    return f"needs {wording.listing(own)}, not {wording.listing(stated)}"


def names_library(stated: str, entry: str, soname: str | None) -> bool:
    """A spec may name a library as DT_NEEDED does, or by its file."""
    if soname:
        return entry == soname
    return os.path.normpath(entry) in (os.path.normpath(stated), os.path.basename(stated))


def _own_libraries(folder: Path) -> dict[str, str | None]:
    """The shared libraries in the build folder, each with its SONAME."""
    libraries = {}
    for name in sorted(str(path.relative_to(folder)) for path in folder.rglob("*")):
        with contextlib.suppress(FormatError):
            if (library := Subject(name, folder)).header.type == ET.DYN:
                libraries[name] = library.image.tag_string(DT.SONAME)
    return libraries


def version_mark(version: str | None, is_hidden: bool) -> str:
    return "" if version is None else f"{'@' if is_hidden else '@@'}{version}"


def export_complaint(name: str, stated: bool | str, marks: Sequence[str]) -> str | None:
    """`marks` has an entry for each export of that name: its version, or nothing."""
    if stated in marks if isinstance(stated, str) else stated == bool(marks):
        return None
    if not marks:
        return f"does not export {name}"
    found = wording.listing(name + mark for mark in marks)
    return f"exports {found}, not {name}{stated}" if stated else f"exports {found}"


def check_export(subject: Subject, name: str, stated: bool | str) -> str | None:
    marks = [
        version_mark(symbol.version, symbol.is_hidden_version)
        for symbol in subject.image.symbols
        if symbol.name == name and symbol.is_defined and not is_private(symbol)
    ]
    return export_complaint(name, stated, marks)


def check_tag(subject: Subject, word: str, stated: str) -> str | None:
    image, tag = subject.image, TAGS[word]
    if stated == "absent":
        return f"has DT_{tag.name}, which should be absent" if _has(image, tag) else None
    if not _has(image, tag):
        return f"has no DT_{tag.name}"
    if stated == "present":
        return None
    if word in FLAG_TAGS:
        unset = [flag for flag in stated.split() if not image.tags[tag] & FLAG_TAGS[word][flag]]
        return f"has DT_{tag.name} without {wording.listing(unset)}" if unset else None
    found = [image.string(value) for each, value in image.dynamic if each == tag]
    return None if stated in found else f"has DT_{tag.name} {wording.listing(found)}, not {stated}"


def _has(image: Image, tag: DT) -> bool:
    """Three tags can also be spelled as flags, which is the linker's choice."""
    if tag == DT.BIND_NOW:
        return image.binds_now
    if tag == DT.TEXTREL:
        return image.has_text_relocations
    is_flagged = tag == DT.SYMBOLIC and bool(image.tags.get(DT.FLAGS, 0) & DF.SYMBOLIC)
    return is_flagged or tag in image.tags
