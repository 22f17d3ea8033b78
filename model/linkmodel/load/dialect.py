"""Where glibc's loader and musl's differ in ways that a program can tell.

The phases ask this table, and never which loader they stand for.
"""

from dataclasses import dataclass
from enum import Enum
from pathlib import PurePosixPath

from linkmodel.load.errors import Unmodelled


class Source(Enum):
    """A list of folders that is searched for a library."""

    RPATH = "DT_RPATH"  # Of the module that asks and of its ancestors, unless it has a DT_RUNPATH.
    RUNPATH = "DT_RUNPATH"  # Of the module that asks, alone.
    EITHER_PATH = "DT_RUNPATH or DT_RPATH"  # Of the module that asks and of its ancestors.
    ENVIRONMENT = "LD_LIBRARY_PATH"
    SYSTEM = "the system's folders"


@dataclass(frozen=True)
class LoaderDialect:
    name: str
    file_prefix: str
    """How the name of its interpreter begins."""

    search_order: tuple[Source, ...]
    system_folders: tuple[str, ...]
    """Those of the common distributions. /etc/ld.so.cache and /etc/ld-musl-*.path are not read."""
    separators: str
    """Between the folders of LD_LIBRARY_PATH."""
    expands_everywhere: bool
    """$ORIGIN counts outside the two tags as well, and an empty folder is the current one."""
    matches_soname: bool
    """A library that is already loaded also answers to its DT_SONAME."""
    vets_libraries: bool
    """It passes over a file for another CPU, and will not take a program for a library."""
    preloads_for_program: bool
    """LD_PRELOAD's names are searched for as if the program needed them."""
    own_names: tuple[str, ...]
    """Beginnings of the library names that mean the interpreter itself."""
    c_library: str
    """The name that the C library is needed by. musl's is its interpreter too."""

    versions: bool
    """It checks and matches symbol versions. Otherwise it takes each name's default version."""
    self_binding: bool
    """It heeds DT_SYMBOLIC, protected visibility and STB_GNU_UNIQUE."""
    moves_absolute: bool
    """It adds the load base even to an SHN_ABS symbol."""
    ifunc: bool
    lazy: bool
    relr: bool
    """All its releases that matter read DT_RELR."""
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
    vets_libraries=True,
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
    vets_libraries=False,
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
