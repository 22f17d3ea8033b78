"""Copies a link's files while they exist, since drivers delete objects and builds strip outputs.

Which files a link reads is known only once it is planned, which is too slow to do here. So every
file that an argument might name is copied. `Snapshot.read` guards against any that this misses.
"""

import contextlib
import os
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from io import BufferedIOBase, BytesIO

from linkspec.capture.shim_contents import listed_names, needed_libraries, output_names

Kept = dict[str, str | None]
"""Maps a file's path to the name of its copy, or to None if there was no such file."""

UNREADABLE = ""
"""Replaces a copy's name if the file is a pipe or a device, or if copying failed."""

_SYSTEM = ("/usr/lib/", "/usr/lib64/", "/usr/lib32/", "/lib/", "/lib64/")
_SETTLED_NANOSECONDS = 2 * 10**9  # The coarsest clock that a file system keeps.
_MOST_NESTED_FILES = 32


def expand_response_files(words: Sequence[str], depth: int = 0) -> list[str]:
    """Insert the words of each response file after its `@file`, which is kept."""
    expanded = []
    for word in words:
        expanded.append(word)
        if word.startswith("@") and depth < _MOST_NESTED_FILES and os.path.isfile(word[1:]):
            import shlex

            with contextlib.suppress(OSError, ValueError), open(word[1:], "rb") as file:
                expanded += expand_response_files(shlex.split(os.fsdecode(file.read())), depth + 1)
    return expanded


def _values(words: Sequence[str], short: str, long: str) -> Iterator[tuple[str, range]]:
    """Yield each value of an option, with the positions of the words that give it."""
    for at, word in enumerate(words):
        if word in (short, long) and at + 1 < len(words):
            yield words[at + 1], range(at, at + 2)
        elif word.startswith((short, f"{long}=")):
            value = word[len(short) :] if word.startswith(short) else word[len(long) + 1 :]
            yield value, range(at, at + 1)


def output_of(words: Sequence[str]) -> str:
    return ["a.out", *(value for value, _ in _values(words, "-o", "--output"))][-1]


def output_of_script(folder: str, words: Sequence[str], inputs: Kept) -> str:
    """Return the file that a script's `OUTPUT` names, for a command without `-o`.

    The result is empty unless the inputs name exactly one, and it can be a regular file."""
    if any(_values(words, "-o", "--output")):
        return ""
    names = set()
    for copy in filter(None, inputs.values()):
        with contextlib.suppress(OSError), open(os.path.join(folder, copy), "rb") as file:
            names.update(output_names(file))
    name = names.pop() if len(names) == 1 else ""
    is_new = not os.path.exists(name) and os.path.isdir(os.path.dirname(name) or ".")
    return name if name != "-" and (is_new or os.path.isfile(name)) else ""


def without_output(words: Sequence[str]) -> list[str]:
    """Remove `-o`, its value and each `@file` from words whose response files are expanded."""
    skipped = {at for _, positions in _values(words, "-o", "--output") for at in positions}
    is_spent = (word.startswith("@") and os.path.isfile(word[1:]) for word in words)
    return [words[at] for at, spent in enumerate(is_spent) if at not in skipped and not spent]


def key_of(directory: str, name: str) -> str:
    """Return a file's absolute path. `..` is kept, as a symbolic link may come before it."""
    parts = os.path.join(directory, name).split("/")
    return "/" + "/".join(part for part in parts if part not in ("", "."))


def is_system_file(path: str) -> bool:
    return os.path.normpath(path).startswith(_SYSTEM)


def sysroot_of(words: Sequence[str]) -> str:
    return ["", *_long_values(words, "sysroot")][-1].rstrip("/")


def _long_values(words: Sequence[str], *names: str) -> Iterator[str]:
    for wanted in names:
        for word, following in zip(words, [*words[1:], ""], strict=False):
            name, equals, value = word.partition("=")
            if name in (f"-{wanted}", f"--{wanted}"):
                yield value if equals else following


def keep_inputs(folder: str, words: Sequence[str], library_path: str) -> Kept:
    """Copy every possible input into `folder`. `library_path` is the value of LD_LIBRARY_PATH."""
    directory, opened = os.getcwd(), set()

    def open_once(name: str) -> BufferedIOBase | None:
        if not os.path.isfile(name) or (identity := stamp(name)) in opened:
            return None
        opened.add(identity)
        return open(name, "rb")

    kept: Kept = {}
    for name in possible_inputs(words, library_path, open_once):
        path = key_of(directory, name)
        # The system's libraries are not copied: they are large, and rarely change.
        if path not in kept and not (is_system_file(path) and stamp(path)):
            kept[path] = keep(folder, path)
    return kept


def keep_import_library(folder: str, words: Sequence[str]) -> Kept:
    """Copy the file that `--out-implib` has written, unless it has replaced that of
    `--in-implib`."""
    written, read = (
        {key_of(os.getcwd(), name) for name in _long_values(words, option)}
        for option in ("out-implib", "in-implib")
    )
    return {path: keep(folder, path) for path in written - read}


def possible_inputs(
    words: Sequence[str],
    library_path: str,
    open_once: Callable[[str], BufferedIOBase | None],
    others: Sequence[str] = (),
) -> dict[str, bool]:
    """Map each path that the link may look for to whether only a DT_NEEDED entry leads to it."""
    root = sysroot_of(words)
    given = (value for value, _ in _values(words, "-L", "--library-path"))
    folders = [root + path[1:] if path.startswith("=") else path for path in given]
    names = [word[1:] for word in words if word.startswith("@")]
    for word in without_output(words):
        # The value of `-plugin-opt` may be an option with a value of its own.
        names += (word.partition("=")[2], word.rpartition("=")[2]) if word[:1] == "-" else (word,)
    for library, _ in _values(words, "-l", "--library"):
        names += _library_paths(library, folders)
    scripts = [name for name, _ in _values(words, "-T", "--script")]
    names += [os.path.join(f, name) for name in scripts for f in ("", *folders)]
    run_paths = ":".join([*_long_values(words, "rpath-link", "rpath", "R"), library_path])
    needed: list[str] = []
    found: dict[str, bool] = {}
    for waiting in (names := [*names, *others], needed):
        for name in waiting:  # Both lists grow meanwhile.
            if name in found or "\0" in name:
                continue
            found[name], origin = waiting is needed, os.path.dirname(name)
            with contextlib.suppress(OSError), open_once(name) or BytesIO() as file:
                for inner in listed_names(file):
                    if inner.startswith("-l"):
                        names += _library_paths(inner[2:], folders)
                    else:
                        names += (os.path.join(f, inner) for f in (origin, "", *folders))
                        names.append(root + inner)
                libraries, own = needed_libraries(file)
                for place in filter(None, (*run_paths.split(":"), *own)):
                    place = place.replace("${ORIGIN}", "$ORIGIN").replace("$ORIGIN", origin or ".")
                    needed += (os.path.join(place, library) for library in libraries)
    return found


def _library_paths(library: str, folders: Sequence[str]) -> list[str]:
    names = [library[1:]] if library.startswith(":") else [f"lib{library}.so", f"lib{library}.a"]
    return [os.path.join(folder, name) for folder in folders for name in names]


def stamp(path: str) -> tuple[int, ...] | None:
    """Return a value that changes whenever the file is written or replaced."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns


def keep(folder: str, path: str) -> str | None:
    """Copy a file into `folder`, and return the copy's name. Links share an unchanged file's
    copy."""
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
    """Write a record. A failure must not stop the build, so a short record is reported later."""
    with contextlib.suppress(OSError), open(path, "wb") as file:
        file.write(data)
