"""File names in a spec: what a name's suffix means, and which names are valid."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo

from linkspec.spec.values import Name

START_OBJECT = "linkspec-start.o"
"""The bare runtime's start-up object, which is put beside the spec's own files."""
CPU_HEADER = "linkspec-cpu.h"
"""A header of CPU-specific macros for portable sources. It is provided if a source names it."""

STAGES = {".c": (".i", ".s"), ".cc": (".i", ".s"), ".S": (".s",), ".s": ()}
"""For each suffix of a compiled source, the suffixes of the intermediate files."""
CXX_SUFFIXES = (".cc", ".cpp", ".cxx", ".c++", ".C")
"""A spec compiles only `.cc`. `explain` accepts source files with any of these."""
SOURCE_SUFFIXES = tuple(dict.fromkeys([*STAGES, *CXX_SUFFIXES]))
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc", ".def")
BUILT_SUFFIXES = (".o", ".a", ".so")

ARCHIVE_OPTIONS = ("--no-index", "--thin")
"""The options that an archive's step may have besides its members."""
MAX_FILE_SIZE = 64 << 20


@lru_cache(maxsize=4096)
def suffix(name: str) -> str:
    return PurePosixPath(name).suffix


@lru_cache(maxsize=4096)
def object_name(source: str) -> str | None:
    return source.removesuffix(suffix(source)) + ".o" if suffix(source) in STAGES else None


def stage_names(source: str) -> tuple[str, ...]:
    stem = source.removesuffix(suffix(source))
    return tuple(stem + stage for stage in STAGES.get(suffix(source), ()))


def is_build_input(path: Path) -> bool:
    """Whether the suffix is that of a compiler's or a linker's input, and so not of a spec."""
    return path.suffix in (*SOURCE_SUFFIXES, *HEADER_SUFFIXES, *BUILT_SUFFIXES)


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


def locate(name: Path, info: ValidationInfo, owner: str, file_of: Callable[[Path], Path]) -> Path:
    """Find a file that a spec or a rubric names, and check that it can be read.

    `file_of` removes whatever follows the file's own name, such as a matrix's variants."""
    found = Path((info.context or {}).get("folder", ""), name).absolute()
    try:
        if not (file := file_of(found)).is_file():
            raise ValueError(f"there is no file {name}, relative to the {owner}'s folder")
        if file.stat().st_size > MAX_FILE_SIZE:
            raise ValueError(f"{name} has more than {MAX_FILE_SIZE >> 20} MiB")
        file.open("rb").close()
    except OSError as error:
        raise ValueError(f"cannot read {name}: {error.strerror}") from None
    return found


Beside = Annotated[Path, AfterValidator(lambda name, info: locate(name, info, "spec", Path))]
