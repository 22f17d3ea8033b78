"""Finds the specs under the paths that a user gave, and gives each case an id."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from linkspec.spec.address import split_address, with_variants, without_suffix
from linkspec.spec.document import MAX_SIZE, read_document, without_nuls
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.matrix import cases_of, has_matrix
from linkspec.spec.values import Misstated

SUFFIXES = (".yaml", ".yml")
CATALOGUE = "rules.yaml"


class SpecFile(NamedTuple):
    id: str
    """The path relative to the given folder, without the suffix. For a file that was given by name,
    its stem."""
    path: Path
    """The argument for `load_spec`. For a case of a matrix, the variants follow the file's name."""


def is_spec_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and name != CATALOGUE and not name.startswith(".")


def find_specs(paths: Iterable[Path]) -> list[SpecFile]:
    """List each case once. Cases that would share an id use their whole paths as ids instead."""
    found: dict[tuple[str, tuple[str, ...]], SpecFile] = {}
    for given, wanted in map(split_address, map(Path, paths)):
        if not os.path.exists(given):
            raise SpecError(Problem(given, None, "there is no such file or folder"))
        root = given if given.is_dir() else given.parent
        for path in sorted(spec_files(given)) if given.is_dir() else [given]:
            if path.name != CATALOGUE:
                for spec in cases_in(path, root, wanted):
                    found.setdefault((os.path.realpath(path), split_address(spec.path)[1]), spec)
    specs = _tell_apart(list(found.values()), keep_suffix=False)
    return _tell_apart(specs, keep_suffix=True)


def cases_in(path: Path, root: Path, wanted: tuple[str, ...] = ()) -> list[SpecFile]:
    """List a file's cases. A broken file counts as one, so that loading it reports the error."""
    addresses = (with_variants(path, case) for case in _list_cases(path, wanted) or [wanted])
    return [SpecFile(without_suffix(a).relative_to(root).as_posix(), a) for a in addresses]


def _list_cases(path: Path, wanted: tuple[str, ...] = ()) -> list[tuple[str, ...]] | None:
    """Return the variants of each case in a file, or None if the file is too broken to tell."""
    try:
        text = path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_SIZE else b""
        if b"matrix" in without_nuls(text) and has_matrix(document := read_document(path, text)):
            return cases_of(document, wanted)
    except (OSError, SpecError, Misstated):
        return None
    return [wanted]


def select_specs(specs: Iterable[SpecFile], keywords: Sequence[str]) -> list[SpecFile]:
    """Keep the cases whose id contains one of the keywords.

    A file whose matrix cannot be read is always kept, so that its error is reported. A keyword
    might have matched one of its variants."""

    def has_unknown_variants(spec: SpecFile) -> bool:
        file, variants = split_address(spec.path)
        return not variants and _list_cases(file) is None

    return [
        spec
        for spec in specs
        if any(word in spec.id for word in keywords) or has_unknown_variants(spec)
    ]


def _tell_apart(specs: list[SpecFile], *, keep_suffix: bool) -> list[SpecFile]:
    uses = Counter(spec.id for spec in specs)
    return [
        SpecFile(name if uses[name] == 1 else str(at if keep_suffix else without_suffix(at)), at)
        for name, at in specs
    ]


def spec_files(root: Path) -> Iterator[Path]:
    """Yield the spec files below `root`.

    Hidden folders are skipped. Symbolic links to folders are followed, but no folder is read
    twice."""
    seen = {os.path.realpath(root)}
    for folder, subfolders, names in os.walk(root, onerror=_unreadable, followlinks=True):
        yield from (Path(folder, name) for name in names if is_spec_name(name))
        visible = sorted(name for name in subfolders if not name.startswith("."))
        subfolders.clear()
        for name in visible:
            if (real := os.path.realpath(Path(folder, name))) not in seen:
                seen.add(real)
                subfolders.append(name)


def _unreadable(error: OSError) -> NoReturn:
    raise SpecError(Problem(Path(error.filename), None, f"cannot read it: {error.strerror}"))


class Job(NamedTuple):
    """One case to run with one linker."""

    spec: SpecFile
    linker: str
    format: str = "elf"
    cpu: str | None = None
    """Set only for Mach-O and PE. An ELF case uses the run's CPU."""
