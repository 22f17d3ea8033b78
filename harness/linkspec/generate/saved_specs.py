"""Where found specs are kept. The folder is the user's, and may hold anything."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from linkspec.report.files import write_report


def folders_for(linkers: Sequence[str], out: Path) -> list[Path]:
    """Several linkers get a folder each, named after the command."""
    if len(linkers) == 1:
        return [out]
    names = [re.sub(r"[^\w.]+", "-", linker)[-80:].strip("-.") or "linker" for linker in linkers]
    return [
        out / (name if names.count(name) == 1 else f"{name}-{n}") for n, name in enumerate(names, 1)
    ]


def save(text: str, folder: Path, stem: str) -> Path:
    """No file is ever replaced. One that has this very text already is the one that is meant."""
    folder.mkdir(parents=True, exist_ok=True)
    data = text.encode()
    for number in count(1):
        path = folder / (f"{stem}.yaml" if number == 1 else f"{stem}-{number}.yaml")
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            if path.is_file() and path.read_bytes() == data:
                return path
    try:
        write_report(path, data)
    except BaseException:  # A full disk, or Ctrl-C.
        path.unlink()
        raise
    return path
