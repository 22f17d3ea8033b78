"""An installed package comes with its bytecode. A checkout may have none, and never get any."""

import compileall
from pathlib import Path

import linkmodel
import linkspec


def compile_packages() -> None:
    """Or, under PYTHONDONTWRITEBYTECODE, every start would time Python's compiler too."""
    for package in (linkmodel, linkspec):
        compileall.compile_dir(Path(package.__path__[0]), quiet=1)
