"""What a file of known failures calls a case.

An id depends on the folder that was given, so it will not do. A shipped case goes by its id within
the shipped specs, and any other by its path from the file, which starts with `./` or `../`.
"""

import os
from functools import cache
from pathlib import Path

from linkspec.shipped import SPECS
from linkspec.spec.address import JOIN, split_address
from linkspec.spec.discover import CATALOGUE, SpecFile


def case_name(spec: SpecFile, folder: Path | None) -> str | None:
    """`folder` is that of the user's file. A shipped file has none, and names only its own."""
    file, variants = split_address(spec.path)
    name = _file_name(file.resolve(), folder)
    return name and JOIN.join((name, *variants))


def _file_name(path: Path, folder: Path | None) -> str | None:
    if name := _shipped_id(path):
        return name
    if folder is None:
        return None
    name = os.path.relpath(path.with_suffix("") if path.suffix == ".yaml" else path, folder)
    return name if name.startswith("../") else f"./{name}"


def is_path(name: str) -> bool:
    return name.startswith(("./", "../"))


@cache
def _shipped_id(path: Path) -> str | None:
    """A checkout's specs are the shipped ones too, where they equal those that are installed."""
    for root in (folder for folder in path.parents if os.path.isfile(folder / CATALOGUE)):
        twin = SPECS / path.relative_to(root)
        if twin.is_file() and path.is_file() and twin.read_bytes() == path.read_bytes():
            return path.relative_to(root).with_suffix("").as_posix()
    return None
