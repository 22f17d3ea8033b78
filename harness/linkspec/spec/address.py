"""Paths that name one case of a spec with a matrix, such as `reach.yaml+pie+weak`.

Such a path is accepted wherever a spec's path is, so no command needs an option for variants.
"""

import os
import re
from pathlib import Path

JOIN = "+"
VARIANT = r"[a-z0-9][a-z0-9-]*"
_ADDRESS = re.compile(rf"(.+\.ya?ml)((?:\+{VARIANT})+)", re.IGNORECASE | re.DOTALL)


def split_address(path: Path) -> tuple[Path, tuple[str, ...]]:
    """Split a path into the file and the variants that follow its name."""
    found = _ADDRESS.fullmatch(path.name)
    if not found or os.path.lexists(path):
        return path, ()
    return path.with_name(found[1]), tuple(found[2].split(JOIN)[1:])


def with_variants(path: Path, variants: tuple[str, ...]) -> Path:
    return path.with_name(JOIN.join((path.name, *variants))) if variants else path


def without_suffix(path: Path) -> Path:
    """Drop the file's suffix, as a case's id does: `a/reach.yaml+pie` gives `a/reach+pie`."""
    file, variants = split_address(path)
    return with_variants(file.with_suffix(""), variants)
