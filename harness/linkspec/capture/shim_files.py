"""Copying a link's files while they exist: drivers delete their objects, and builds strip.

Which files a link reads is known only once it is planned, and that is too slow to do here. So
whatever a word of the command might name is kept. `snapshot` guards against what this misses.
"""

import contextlib
import os
import stat
import time
from collections.abc import Iterator, Sequence

Kept = dict[str, str | None]
"""From a file's path to the name of its copy, or to None if there was no such file."""

UNREADABLE = ""
"""In place of a copy's name: the file is a pipe or a device, or the copy failed."""

_SYSTEM = ("/usr/lib/", "/usr/lib64/", "/usr/lib32/", "/lib/", "/lib64/")
_LARGEST_TEXT = 1 << 24
_THIN_ARCHIVE = b"!<thin>\n"
_SEPARATORS = bytes.maketrans(b'(),;"', b"     ")
_SETTLED_NANOSECONDS = 2 * 10**9  # The coarsest clock that a file system keeps.
_MOST_NESTED_FILES = 32


def expand_response_files(words: Sequence[str], depth: int = 0) -> list[str]:
    """Each `@file` stays, and is followed by its words."""
    expanded = []
    for word in words:
        expanded.append(word)
        if word.startswith("@") and depth < _MOST_NESTED_FILES and os.path.isfile(word[1:]):
            import shlex

            with contextlib.suppress(OSError, ValueError), open(word[1:], "rb") as file:
                expanded += expand_response_files(shlex.split(os.fsdecode(file.read())), depth + 1)
    return expanded


def _values(words: Sequence[str], short: str, long: str) -> Iterator[tuple[str, range]]:
    """Each value that an option is given, with the positions of its words."""
    for at, word in enumerate(words):
        if word in (short, long) and at + 1 < len(words):
            yield words[at + 1], range(at, at + 2)
        elif word.startswith((short, f"{long}=")):
            value = word[len(short) :] if word.startswith(short) else word[len(long) + 1 :]
            yield value, range(at, at + 1)


def output_of(words: Sequence[str]) -> str:
    return ["a.out", *(value for value, _ in _values(words, "-o", "--output"))][-1]


def without_output(words: Sequence[str]) -> list[str]:
    """The expanded words, without `-o` and its value, and without the `@file`s themselves."""
    skipped = {at for _, positions in _values(words, "-o", "--output") for at in positions}
    is_spent = (word.startswith("@") and os.path.isfile(word[1:]) for word in words)
    return [words[at] for at, spent in enumerate(is_spent) if at not in skipped and not spent]


def key_of(directory: str, name: str) -> str:
    """`..` stays, as a symbolic link may come before it."""
    parts = os.path.join(directory, name).split("/")
    return "/" + "/".join(part for part in parts if part not in ("", "."))


def keep_inputs(folder: str, words: Sequence[str]) -> Kept:
    directory = os.getcwd()
    root = ["", *(word.partition("=")[2] for word in words if word.startswith("--sysroot="))][-1]
    given = (value for value, _ in _values(words, "-L", "--library-path"))
    folders = [root + path[1:] if path.startswith("=") else path for path in given]
    waiting = [word[1:] for word in words if word.startswith("@")]
    for word in without_output(words):
        waiting.append(word.partition("=")[2] if word.startswith("-") else word)
    for library, _ in _values(words, "-l", "--library"):
        waiting += _library_paths(library, folders)
    scripts = [name for name, _ in _values(words, "-T", "--script")]
    waiting += [os.path.join(f, name) for name in scripts for f in ("", *folders)]
    kept: Kept = {}
    seen, opened = set(), set()
    while waiting:
        name = waiting.pop()
        path = key_of(directory, name)
        if path in seen or "\0" in path:
            continue
        seen.add(path)
        identity = stamp(path)
        # The system's libraries are large, and stay as they are.
        if not (identity and os.path.normpath(path).startswith(_SYSTEM)):
            kept[path] = keep(folder, path)
        if identity in opened or not os.path.isfile(path):
            continue
        opened.add(identity)
        for inner in _named_in(path):
            if inner.startswith("-l"):
                waiting += _library_paths(inner[2:], folders)
            else:
                waiting += (os.path.join(f, inner) for f in (os.path.dirname(name), "", *folders))
                waiting.append(root + inner)
    return kept


def _library_paths(library: str, folders: Sequence[str]) -> list[str]:
    names = [library[1:]] if library.startswith(":") else [f"lib{library}.so", f"lib{library}.a"]
    return [os.path.join(folder, name) for folder in folders for name in names]


def _named_in(path: str) -> set[str]:
    """The members of a thin archive, or the words of a script."""
    try:
        with open(path, "rb") as file:
            head = file.read(len(_THIN_ARCHIVE))
            if head.startswith((b"\x7fELF", b"!<arch>\n", b"BC\xc0\xde")):
                return set()
            text = head + file.read(_LARGEST_TEXT)
    except OSError:
        return set()
    if head == _THIN_ARCHIVE:
        names = [line[:-1] for line in text.split(b"\n") if line.endswith(b"/")]
    elif any(word in text for word in (b"INPUT", b"GROUP", b"INCLUDE")):
        names = [*text.translate(_SEPARATORS).split(), *text.split(b'"')[1::2]]
    else:
        return set()
    return {os.fsdecode(name) for name in names if b"\0" not in name}


def stamp(path: str) -> tuple[int, ...] | None:
    """Differs once a file has been written or replaced."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns


def keep(folder: str, path: str) -> str | None:
    """Copy a file, once for all the links that use it unchanged."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None if stat.S_ISDIR(status.st_mode) else UNREADABLE
    name = f"{status.st_dev}-{status.st_ino}-{status.st_size}-{status.st_ctime_ns}"
    if time.time_ns() - status.st_ctime_ns < _SETTLED_NANOSECONDS:
        name += f"-{time.time_ns()}"
    copy = os.path.join(folder, name)
    if os.path.exists(copy):
        return name
    try:
        with open(path, "rb") as source, open(f"{copy}.{os.getpid()}", "wb") as draft:
            while os.sendfile(draft.fileno(), source.fileno(), None, 1 << 30):
                pass
        os.replace(draft.name, copy)
    except OSError:
        return UNREADABLE
    return name


def publish(path: str, data: bytes) -> None:
    """The build goes on if this fails. A record that was cut short is reported afterwards."""
    with contextlib.suppress(OSError), open(path, "wb") as file:
        file.write(data)
