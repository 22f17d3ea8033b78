"""The names of the files in a build folder, and what each name says about its file."""

from functools import lru_cache
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AfterValidator

from linkspec.spec.values import Name

START_OBJECT = "linkspec-start.o"
"""The bare runtime's start-up code, which lies beside the spec's own files."""
CPU_HEADER = "linkspec-cpu.h"
"""The few things that portable sources need of a CPU. It is laid beside those that name it."""

STAGES = {".c": (".i", ".s"), ".cc": (".i", ".s"), ".S": (".s",), ".s": ()}
"""For each kind of source that is compiled, the files that lie between it and its object."""


ARCHIVE_OPTIONS = ("--no-index", "--thin")
"""What an archive's step may hold beside its members."""


@lru_cache(maxsize=4096)
def suffix(name: str) -> str:
    return PurePosixPath(name).suffix


def object_name(source: str) -> str | None:
    return source.removesuffix(suffix(source)) + ".o" if suffix(source) in STAGES else None


def stage_names(source: str) -> tuple[str, ...]:
    stem = source.removesuffix(suffix(source))
    return tuple(stem + stage for stage in STAGES.get(suffix(source), ()))


def is_archive(output: str) -> bool:
    return output.endswith(".a")


def _check_file_name(name: str) -> str:
    parts = name.split("/")
    if any(part in ("", ".", "..") for part in parts):
        raise ValueError(f"`{name}` is not a plain path within the build folder")
    if name.startswith(("-", "@")):
        raise ValueError(f"a tool would take the file name `{name}` for an option")
    if not name.isprintable() or "\\" in name:
        raise ValueError("a file name cannot hold a control character or a backslash")
    if len(name.encode()) > 200:
        raise ValueError("a file name has at most 200 bytes")
    return name


FileName = Annotated[Name, AfterValidator(_check_file_name)]
