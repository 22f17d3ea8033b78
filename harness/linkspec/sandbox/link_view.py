"""What a submission sees while it links: run-time libraries, shell tools and the rubric's helpers.

The submission has no say in this. Its own list of needed libraries could name libbfd.
"""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from linkspec.sandbox.errors import ConfinementError
from linkspec.sandbox.interpreters import is_python, python_view
from linkspec.sandbox.linkers import LINKER_NAME
from linkspec.sandbox.view import View, ask, matching, with_libraries

SYSTEM_PATH = "/usr/bin:/bin"

_LIBRARY = re.compile(
    r"lib(c|m|dl|rt|pthread|util|resolv|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|atomic|gomp"
    r"|asan|ubsan|lsan|z|zstd|elf|gmp|ffi|fmt|tbb)\.so\.\d+"
)
_TOOLS = """
    sh bash dash env [ test true false echo printf expr seq sleep timeout basename dirname pwd
    readlink realpath uname id ls stat find xargs cat cp mv rm ln mkdir rmdir mktemp touch chmod
    dd truncate head tail tee cut tr sort uniq wc cmp od xxd base64 cksum sha256sum sed awk grep
"""
_COMPILER = re.compile(r"(.+-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[\d.]+)?")
_C_LIBRARY = """
    crt1.o Scrt1.o rcrt1.o crti.o crtn.o libc.so libc.a libc_nonshared.a libm.so libmvec.so.1
"""


def base_view() -> View:
    tools = [Path(folder, name) for folder in SYSTEM_PATH.split(":") for name in _TOOLS.split()]
    libraries = [path for name, path in _installed_libraries().items() if _LIBRARY.fullmatch(name)]
    present = [path for path in tools if path.is_file()]
    return with_libraries([*{path.resolve() for path in present}, *libraries]) + View(
        (*present, *matching("/etc/ld.so.cache", "/lib*/ld-linux*", "/lib/ld-musl-*"))
    )


def helpers_view(helpers: Sequence[str]) -> View:
    return sum(map(_helper_view, helpers), View())


def find_helper(helper: str) -> Path:
    """A program on PATH, a library by its soname, or any absolute path."""
    if os.path.isabs(helper) and os.path.exists(helper):
        return Path(helper)
    if found := shutil.which(helper) or _installed_libraries().get(helper):
        return Path(found).absolute()
    raise ConfinementError(f"the rubric allows the helper `{helper}`, which is not installed")


def allows_a_linker(helpers: Sequence[str]) -> bool:
    return any(LINKER_NAME.fullmatch(os.path.basename(helper)) for helper in helpers)


def _helper_view(helper: str) -> View:
    path = find_helper(helper)
    if path.is_dir():
        return View((path,))
    if is_python(path.name):
        return python_view(path)
    view = with_libraries([path]) + View(search=(path.parent,))
    return view + _compiler_view(path) if _COMPILER.fullmatch(path.name) else view


def _compiler_view(driver: Path) -> View:
    """All that it needs to compile. To link, it needs `ld` to be allowed as well."""

    def answers(option: str, names: str) -> list[Path]:
        found = (ask(str(driver), f"-print-{option}-name={name}") for name in names.split())
        return [Path(place) for name in found if (place := shutil.which(name, os.F_OK))]

    folders = matching(
        "/usr/include",
        "/usr/*-linux-*/include",
        "/usr/lib/gcc",
        "/usr/lib/gcc-cross",
        "/usr/libexec/gcc*",
        "/usr/lib/clang",
        "/usr/lib/llvm*/lib/clang",
    )
    stages = with_libraries(answers("prog", "cc1 cc1plus collect2 as"))
    return stages + View((*folders, *answers("file", _C_LIBRARY)))


def _installed_libraries() -> dict[str, Path]:
    """By soname, for the host's CPU, which ldconfig lists first."""
    listing = ask(shutil.which("ldconfig") or "/sbin/ldconfig", "-p")
    rows = re.findall(r"^\s+(\S+) \((.*?)(?:, OS ABI.*)?\) => (/.*)$", listing, re.MULTILINE)
    host = next((kind for name, kind, _ in rows if name == "libc.so.6"), None)
    return {name: Path(path) for name, kind, path in reversed(rows) if kind == host}
