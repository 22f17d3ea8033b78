"""How a path names one case of a spec that has a matrix: `reach.yaml+pie+weak`.

Such a path goes wherever a spec's does, so no command needs an option for variants.
"""

import os
import re
from pathlib import Path

JOIN = "+"
VARIANT = r"[a-z0-9][a-z0-9-]*"
_ADDRESS = re.compile(rf"(.+\.ya?ml)((?:\+{VARIANT})+)", re.IGNORECASE | re.DOTALL)


def split_address(path: Path) -> tuple[Path, tuple[str, ...]]:
    """The file, and the variants that follow its name."""
    found = _ADDRESS.fullmatch(path.name)
    if not found or os.path.lexists(path):
        return path, ()
    return path.with_name(found[1]), tuple(found[2].split(JOIN)[1:])


def with_variants(path: Path, variants: tuple[str, ...]) -> Path:
    return path.with_name(JOIN.join((path.name, *variants))) if variants else path


def without_suffix(path: Path) -> Path:
    """`a/reach.yaml+pie` gives `a/reach+pie`, which is how an id is spelled."""
    file, variants = split_address(path)
    return with_variants(file.with_suffix(""), variants)
