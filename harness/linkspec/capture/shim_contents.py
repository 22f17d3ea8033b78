"""Finds the other files that an input names. The model's readers are too slow to import in a
shim."""

import os
import struct
from collections.abc import Iterator
from io import BufferedIOBase

THIN_ARCHIVE = b"!<thin>\n"

_LARGEST_TEXT = 1 << 24
_SEPARATORS = bytes.maketrans(b'(),;"', b"     ")
_SCRIPT_WORDS = (b"INPUT", b"GROUP", b"INCLUDE", b"STARTUP")
_OTHER_WORDS = (b"AS_NEEDED", b"OUTPUT_FORMAT")
_SHT_DYNAMIC, _DT_NEEDED, _DT_PATHS, _PATH_MAX = 6, 1, (15, 29), 4096
# By EI_CLASS: e_shoff and e_shnum; a section's type, offset, size and link; a dynamic tag.
_LAYOUTS = {1: ("<32xI12xH", "<4xI8xIII12x", "<II"), 2: ("<40xQ12xH", "<4xI16xQQI20x", "<QQ")}


def listed_names(file: BufferedIOBase) -> list[str]:
    """Return the members of a thin archive, or the words of a script that may name files."""
    file.seek(0)
    head = file.read(len(THIN_ARCHIVE))
    if head.startswith((b"\x7fELF", b"!<arch>\n", b"BC\xc0\xde")):
        return []
    text = head + file.read(_LARGEST_TEXT)
    if head == THIN_ARCHIVE:
        names = [line[:-1] for line in text.split(b"\n") if line.endswith(b"/")]
    elif any(word in text for word in _SCRIPT_WORDS):
        # Drop the opening comment and the keywords to save time: each word is looked for in many
        # folders, and nearly every link reads the script libc.so.
        text = text.partition(b"*/")[2] if text.startswith(b"/*") else text
        names = [*text.translate(_SEPARATORS).split(), *text.split(b'"')[1::2]]
        names = [name for name in names if name not in (*_SCRIPT_WORDS, *_OTHER_WORDS)]
    elif b"SECTIONS" in text:  # GNU ld reads any file that a section pattern names in full.
        words = text.translate(_SEPARATORS).split()
        names = [word for word in words if word.endswith((b".a", b".o")) and b"*" not in word]
    else:
        return []
    return [os.fsdecode(name) for name in dict.fromkeys(names) if b"\0" not in name]


def output_names(file: BufferedIOBase) -> list[str]:
    """Return the argument of each `OUTPUT` command, if the file may be a script."""
    if b"\0" in (text := file.read(_PATH_MAX)):
        return []
    text += file.read(_LARGEST_TEXT)
    if b"OUTPUT" not in text.replace(b"OUTPUT_", b""):
        return []
    import re

    text = re.sub(rb"/\*.*?\*/", b" ", text, flags=re.DOTALL)
    names = re.findall(rb'\bOUTPUT\s*\(\s*(?:"([^"\0]+)"|([^\s")\0]+))', text)
    return [os.fsdecode(quoted or plain) for quoted, plain in names]


def needed_libraries(file: BufferedIOBase) -> tuple[list[str], list[str]]:
    """Return a shared library's DT_NEEDED names, and the folders of its own run path."""
    try:
        strings = list(_dynamic_strings(file))
    except (struct.error, LookupError, OverflowError, ValueError):
        return [], []
    folders = [folder for tag, text in strings if tag in _DT_PATHS for folder in text.split(":")]
    return [text for tag, text in strings if tag == _DT_NEEDED], folders


def _dynamic_strings(file: BufferedIOBase) -> Iterator[tuple[int, str]]:
    def read(offset: int, size: int) -> bytes:
        file.seek(offset)
        return file.read(min(size, _LARGEST_TEXT))

    header = read(0, 64)
    if not header.startswith(b"\x7fELF") or header[16:18] != b"\3\0":  # Little-endian ET_DYN.
        return
    table, section, entry = _LAYOUTS[header[4]]
    start, count = struct.unpack_from(table, header)
    sections = list(struct.iter_unpack(section, read(start, count * struct.calcsize(section))))
    for _, offset, size, link in (each for each in sections if each[0] == _SHT_DYNAMIC):
        for tag, value in struct.iter_unpack(entry, read(offset, size)):
            if tag in (_DT_NEEDED, *_DT_PATHS):
                text = read(sections[link][1] + value, _PATH_MAX).partition(b"\0")[0]
                yield tag, os.fsdecode(text)
