"""Finding the specs under the paths that a user gave, and naming them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, NoReturn

from linkspec.spec.errors import Problem, SpecError

SUFFIXES = (".yaml", ".yml")
CATALOGUE = "rules.yaml"


class SpecFile(NamedTuple):
    id: str
    """Its path without the suffix, from the folder given. Of a file given by name, its stem."""
    path: Path


def is_spec_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and name != CATALOGUE and not name.startswith(".")


def find_specs(paths: Iterable[Path]) -> list[SpecFile]:
    """Each file once. Two that would share an id go by their paths, so that no result is lost."""
    found: dict[str, SpecFile] = {}
    for given in map(Path, paths):
        if not os.path.exists(given):
            raise SpecError(Problem(given, 1, "there is no such file or folder"))
        root, files = (given, sorted(_walk(given))) if given.is_dir() else (given.parent, [given])
        for path in files:
            if path.name != CATALOGUE:
                spec = SpecFile(path.relative_to(root).with_suffix("").as_posix(), path)
                found.setdefault(os.path.realpath(path), spec)
    specs = _tell_apart(list(found.values()), keep_suffix=False)
    return _tell_apart(specs, keep_suffix=True)


def _tell_apart(specs: list[SpecFile], *, keep_suffix: bool) -> list[SpecFile]:
    uses = Counter(spec.id for spec in specs)
    return [
        SpecFile(str(path if keep_suffix else path.with_suffix("")), path)
        if uses[name] > 1
        else SpecFile(name, path)
        for name, path in specs
    ]


def _walk(root: Path) -> Iterator[Path]:
    """Hidden folders are left out. Links to folders are followed, to each folder once."""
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
    raise SpecError(Problem(Path(error.filename), 1, f"cannot read it: {error.strerror}"))
