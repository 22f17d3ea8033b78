"""Compiles sources through a cache of objects.

The key covers what is known in advance: the compiler, the command, the source and the files beside
it. Only the compiler knows which other headers it reads. So an entry lists those, with the folders
that were searched for them, and is used only while all of them are unchanged. A source whose
dependencies cannot be tracked in this way is compiled every time.
"""

import json
import os
import re
import stat
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from linkspec.spec.names import object_name
from linkspec.toolchain import store
from linkspec.toolchain.compiler import Compiler, run_compiler
from linkspec.toolchain.errors import BuildError
from linkspec.toolchain.files import read_regular_file, write_file

LARGEST_OBJECT = 256 << 20
# Text whose result cannot be cached: the date, and files that the assembler includes, which no
# dependency list common to gcc and clang shows.
_UNTRACKED_TEXT = re.compile(rb"\.(incbin|include)\b|__(DATE|TIME|TIMESTAMP)__", re.IGNORECASE)
_UNTRACKED_FLAG = re.compile(r"@|-B|--?specs|-M|-Wp,|-f(plugin|profile|auto-profile)|.*=native$")
_TRACING = ("-MD", "-MF", "-", "-MT", "x", "-Wp,-v")
_PIPED_TRACING = ("-pipe", "-MD", "-MF", "/proc/self/fd/2", "-MT", "x", "-Wp,-v")
"""With `-pipe` no temporary file is needed, but standard output then goes to the assembler, so the
dependencies go to standard error. clang removes the file of `-MF` if a header is missing, so it
must not be named /dev/stderr."""
_RULE = re.compile(r"^x:(?:.*\\\n)*.*", re.MULTILINE)
_PLAIN_C_FILE = re.compile(r"\w[\w-]*\.c")
_SEARCHED = re.compile(r'^(?: (\S.*)|ignoring nonexistent directory "(.*)")$', re.MULTILINE)


class Job(NamedTuple):
    command: Sequence[str]
    """The compiler's command, which ends in `SOURCE -o OUTPUT`."""
    known: Mapping[str, bytes]
    """The contents of the source and of the files beside it."""


def compile_cached(compiler: Compiler, jobs: Iterable[Job], folder: Path) -> None:
    keyed = ((_key(compiler, job), job) for job in jobs)
    is_as_listed = cache(_is_as_listed)  # Sources mostly depend on the same folders.
    missing = []
    for key, job in keyed:
        listing, _, product = (store.fetch(key) or b"").partition(b"\n")
        if listing and is_as_listed(listing):
            write_file(f"{folder}/{job.command[-1]}", product)
        else:
            missing.append((key, job))
    started, state = time.time_ns(), cache(_state)
    together = _compile_together([job.command for _, job in missing], folder)
    for number, (key, (command, known)) in enumerate(missing):
        read, searched = together[number] if together else _compile(command, folder)
        flags = command[len(compiler.argv) : -3]
        is_untracked = any(map(_UNTRACKED_FLAG.match, flags))
        if is_untracked or _UNTRACKED_TEXT.search(os.fsencode(str(flags))):
            continue
        paths = _outside_paths(read, searched, known, started)
        if paths is not None and (made := read_regular_file(f"{folder}/{command[-1]}")) is not None:
            states = {path: state(path) for path in paths}
            store.keep(key, json.dumps(states).encode() + b"\n" + made)


def _key(compiler: Compiler, job: Job) -> str:
    contents = {name: store.digest_bytes(data) for name, data in job.known.items()}
    return store.digest("object", compiler.identity, job.command, sorted(contents.items()))


def _is_as_listed(listing: bytes) -> bool:
    return all(_state(path) == state for path, state in json.loads(listing).items())


def _compile_together(
    commands: Sequence[Sequence[str]], folder: Path
) -> list[tuple[list[str], list[str]]]:
    """Compile C files that have the same flags in one call of the driver.

    Return what `_compile` would for each. The list is empty if they cannot share a call, or if the
    call fails. They are then compiled one by one, which reports any error."""
    sources = [command[-3] for command in commands]
    if len(sources) < 2 or not all(map(_PLAIN_C_FILE.fullmatch, sources)):
        return []
    shared, objects = [*commands[0][:-4], "-c"], [f"{source[:-1]}o" for source in sources]
    expected = [
        [*shared, source, "-o", made] for source, made in zip(sources, objects, strict=True)
    ]
    if [*map(list, commands)] != expected or any(map(_UNTRACKED_FLAG.match, shared)):
        return []
    done = run_compiler([*shared, *sources, *_PIPED_TRACING], folder)
    rules = _RULE.findall(os.fsdecode(done.stderr))
    made = (f"{folder}/{name}" for name in objects)
    is_made = all(os.path.isfile(path) and os.path.getsize(path) <= LARGEST_OBJECT for path in made)
    if done.status != 0 or len(rules) != len(sources) or not is_made:
        return []
    searched = _searched(done.stderr)
    return [(prerequisites(rule), searched) for rule in rules]


def _compile(command: Sequence[str], folder: Path) -> tuple[list[str], list[str]]:
    """Compile one source. Return the files that were read, and the header search folders."""
    source = command[-3]
    tracing = () if source.endswith(".s") else _TRACING
    done = run_compiler([*command, *tracing], folder)
    if done.status != 0 and not done.stopped:
        # Run again without tracing, for a clean error message.
        done = run_compiler(command, folder)
    if done.status != 0:
        raise BuildError(f"{source} does not compile: the compiler {done.ending}\n{done.text}")
    if not (folder / command[-1]).is_file():
        raise BuildError(f"the compiler made no {command[-1]} of {source}\n{done.text}")
    if (folder / command[-1]).stat().st_size > LARGEST_OBJECT:
        raise BuildError(f"{command[-1]} has more than {LARGEST_OBJECT >> 20} MiB")
    if not tracing:
        return [source], []
    return prerequisites(os.fsdecode(done.stdout)), _searched(done.stderr)


def _searched(messages: bytes) -> list[str]:
    listing = os.fsdecode(messages).partition("End of search list.")[0]
    return [found or missing for found, missing in _SEARCHED.findall(listing)]


def prerequisites(rule: str) -> list[str]:
    words = re.findall(r"(?:\\[ #]|\S)+", rule.replace("\\\n", " "))[1:]
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def _outside_paths(
    read: list[str], searched: list[str], known: Mapping[str, bytes], started: int
) -> list[str] | None:
    """Return the paths outside the key that the object depends on, or None if they are unknown."""
    inside = [os.path.normpath(path) for path in read if not os.path.isabs(path)]
    headers = [path for path in read if os.path.isabs(path)]
    if not read or any(p not in known or _UNTRACKED_TEXT.search(known[p]) for p in inside):
        return None
    if any(os.path.normpath(path).split("/")[0] == ".." for path in searched):
        return None
    for header in headers:
        if object_name(os.path.basename(header)):
            return None  # A source of the spec could shadow it, and the key has no other source.
        if not os.path.isfile(header) or (status := os.stat(header)).st_ctime_ns >= started:
            return None  # It changed while the compiler ran.
        if _has_untracked_text(header, status.st_ino, status.st_size, status.st_ctime_ns):
            return None
    folders = _folders_that_matter(
        tuple(searched), *(frozenset(map(os.path.dirname, paths)) for paths in (headers, inside))
    )
    return [*headers, *folders]


@lru_cache(maxsize=4096)
def _has_untracked_text(path: str, *stamp: int) -> bool:
    return bool(_UNTRACKED_TEXT.search(Path(path).read_bytes()))


@lru_cache(maxsize=64)
def _folders_that_matter(
    searched: tuple[str, ...], of_headers: frozenset[str], of_own_files: frozenset[str]
) -> list[str]:
    """Return the folders in which a new header could shadow one that was read."""
    roots = [PurePosixPath(path) for path in searched if os.path.isabs(path)]
    homes = set(map(PurePosixPath, of_headers))
    below = {home.relative_to(r) for home in homes for r in roots if home.is_relative_to(r)}
    below |= {PurePosixPath(), *map(PurePosixPath, of_own_files)}
    return sorted(map(str, homes | {root / subfolder for root in roots for subfolder in below}))


def _state(path: str) -> str:
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return f"folder {status.st_ino} {status.st_ctime_ns}"
        return _content(path, status.st_ino, status.st_size, status.st_ctime_ns)
    except OSError:
        return "absent"


@lru_cache(maxsize=4096)
def _content(path: str, *stamp: int) -> str:
    return store.digest_bytes(Path(path).read_bytes())
