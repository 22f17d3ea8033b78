"""The differences between glibc's loader and musl's that a program can observe.

The other files of this package test these fields, and not the name of the loader.
"""

from dataclasses import dataclass
from enum import Enum
from pathlib import PurePosixPath

from linkmodel.load.errors import Unmodelled


class Source(Enum):
    """A list of folders that is searched for a library."""

    RPATH = "DT_RPATH"  # Of the needing module and its ancestors, unless it has DT_RUNPATH.
    RUNPATH = "DT_RUNPATH"  # Of the needing module alone.
    EITHER_PATH = "DT_RUNPATH or DT_RPATH"  # Of the needing module and its ancestors.
    ENVIRONMENT = "LD_LIBRARY_PATH"
    SYSTEM = "the system's folders"


@dataclass(frozen=True)
class LoaderDialect:
    name: str
    file_prefix: str
    """The start of its file name."""

    search_order: tuple[Source, ...]
    system_folders: tuple[str, ...]
    """Those of the common distributions. /etc/ld.so.cache and /etc/ld-musl-*.path are not read."""
    separators: str
    """Between the folders of LD_LIBRARY_PATH."""
    expands_everywhere: bool
    """$ORIGIN is also expanded in LD_LIBRARY_PATH and DT_NEEDED, and an empty folder means `.`."""
    matches_soname: bool
    """A DT_NEEDED entry also matches the DT_SONAME of a library that is already loaded."""
    checks_libraries: bool
    """It skips a file for another CPU, and refuses to load a program as a library."""
    preloads_for_program: bool
    """LD_PRELOAD's names are searched for as if the program needed them."""
    own_names: tuple[str, ...]
    """A library whose name starts with one of these is the loader itself."""
    c_library: str
    """The C library's name in DT_NEEDED. musl's C library is also its loader."""

    versions: bool
    """It checks and matches symbol versions. Otherwise it takes each name's default version."""
    self_binding: bool
    """It honours DT_SYMBOLIC, protected visibility and STB_GNU_UNIQUE."""
    moves_absolute: bool
    """It adds the load base even to an SHN_ABS symbol."""
    ifunc: bool
    lazy: bool
    relr: bool
    """All its releases that are still in use read DT_RELR."""
    patches_program_text: bool
    """DT_TEXTREL works in the program, and not only in a library."""
    fills_tls_gaps: bool
    """A small TLS block may go into the padding before a strictly aligned one."""

    initialises: bool
    """It runs the libraries' initialisers itself, rather than leave that to libc's start-up."""
    starts_from_last: bool
    """Of two unrelated libraries, the one that was loaded later is initialised first."""


GLIBC = LoaderDialect(
    name="glibc",
    file_prefix="ld-linux",
    search_order=(Source.RPATH, Source.ENVIRONMENT, Source.RUNPATH, Source.SYSTEM),
    system_folders=(
        *("/lib/{cpu}-linux-gnu", "/usr/lib/{cpu}-linux-gnu"),
        *("/lib64", "/usr/lib64", "/lib", "/usr/lib"),
    ),
    separators=":;",
    expands_everywhere=True,
    matches_soname=True,
    checks_libraries=True,
    preloads_for_program=True,
    own_names=(),
    c_library="libc.so.6",
    versions=True,
    self_binding=True,
    moves_absolute=False,
    ifunc=True,
    lazy=True,
    relr=True,
    patches_program_text=True,
    fills_tls_gaps=True,
    initialises=True,
    starts_from_last=True,
)

MUSL = LoaderDialect(
    name="musl",
    file_prefix="ld-musl",
    search_order=(Source.ENVIRONMENT, Source.EITHER_PATH, Source.SYSTEM),
    system_folders=(
        *("/lib/{cpu}-linux-musl", "/usr/lib/{cpu}-linux-musl"),
        *("/lib", "/usr/local/lib", "/usr/lib"),
    ),
    separators=":\n",
    expands_everywhere=False,
    matches_soname=False,
    checks_libraries=False,
    preloads_for_program=False,
    own_names=tuple(f"lib{name}." for name in ("c", "pthread", "rt", "m", "dl", "util", "xnet")),
    c_library="libc.so",
    versions=False,
    self_binding=False,
    moves_absolute=True,
    ifunc=False,
    lazy=False,
    relr=False,
    patches_program_text=False,
    fills_tls_gaps=False,
    initialises=False,
    starts_from_last=False,
)


def dialect_of(interpreter: str) -> LoaderDialect:
    for dialect in (GLIBC, MUSL):
        if PurePosixPath(interpreter).name.startswith(dialect.file_prefix):
            return dialect
    raise Unmodelled(f"the interpreter {interpreter} is neither glibc's nor musl's")
