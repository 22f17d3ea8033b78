"""Decides what a submission may see while it links, and while it is built.

A link sees run-time libraries, shell tools and the rubric's helpers. The submission's own DT_NEEDED
entries are not consulted, since they could name libbfd. A build also sees the system's compilers,
and linkers that it can run but not copy.
"""

import os
import re
import shutil
import site
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from linkspec.sandbox.errors import ConfinementError
from linkspec.sandbox.interpreters import is_python, python_view
from linkspec.sandbox.real_linkers import LIBRARY_NAME, LINKER_NAME
from linkspec.sandbox.view import View, ask, matching, with_libraries
from linkspec.shipped import PACKAGES

SYSTEM_PATH = "/usr/bin:/bin"

_LIBRARY = re.compile(
    r"lib(c|m|dl|rt|pthread|util|resolv|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|atomic|gomp"
    r"|asan|ubsan|lsan|z|zstd|elf|gmp|ffi|fmt|tbb)\.so\.\d+"
)
_I386_KINDS = ("libc6", "ELF")
"""How ldconfig labels i386 libraries. For any other CPU it adds the CPU's name."""
_TOOLS = """
    sh bash dash env [ test true false echo printf expr seq sleep timeout basename dirname pwd
    readlink realpath uname id ls stat find xargs cat cp mv rm ln mkdir rmdir mktemp touch chmod
    dd truncate head tail tee cut tr sort uniq wc cmp od xxd base64 cksum sha256sum sed awk grep
"""
_COMPILER = re.compile(r"(.+-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+)(-[\d.]+)?")
_C_LIBRARY = """
    crt1.o Scrt1.o rcrt1.o crti.o crtn.o libc.so libc.a libc_nonshared.a libm.so libmvec.so.1
"""
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib*", "/etc/alternatives", "/etc/ld.so.*", "/etc/java*")
_PROGRAM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/usr/*-*/bin", "/usr/lib/llvm*/bin")
_LIBRARY_FOLDERS = ("/usr/lib*", "/usr/local/lib", "/usr/lib/*-linux-*", "/usr/lib/llvm*/lib")


def base_view() -> View:
    tools = [Path(folder, name) for folder in SYSTEM_PATH.split(":") for name in _TOOLS.split()]
    libraries = [path for name, path in _installed_libraries().items() if _LIBRARY.fullmatch(name)]
    present = [path for path in tools if path.is_file()]
    view = View((*present, *matching("/etc/ld.so.cache", "/lib*/ld-linux*", "/lib/ld-musl-*")))
    return with_libraries([*{path.resolve() for path in present}, *libraries]) + view


def i386_view(helpers: Sequence[str]) -> View:
    """Return a view of the allowed libraries' 32-bit builds, if an x86-64 host has them."""
    installed = _installed_libraries(_I386_KINDS).items()
    allowed = (path for name, path in installed if _LIBRARY.fullmatch(name) or name in helpers)
    return with_libraries(allowed)


def helpers_view(helpers: Sequence[str]) -> View:
    return sum(map(_helper_view, helpers), View())


def find_helper(helper: str) -> Path:
    """Find a helper, which is a program on PATH, a library's soname or an absolute path."""
    if os.path.isabs(helper) and os.path.exists(helper):
        return Path(helper)
    if found := shutil.which(helper) or _find_library(helper):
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
    """Return all that a compiler needs to compile. To link, `ld` must be a helper too."""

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


def _find_library(soname: str) -> Path | None:
    return _installed_libraries().get(soname) or _installed_libraries(_I386_KINDS).get(soname)


def _installed_libraries(kinds: Sequence[str] = ()) -> dict[str, Path]:
    """Map sonames to paths. By default list the host CPU's libraries, which ldconfig puts first."""
    listing = ask(shutil.which("ldconfig") or "/sbin/ldconfig", "-p")
    rows = re.findall(r"^\s+(\S+) \((.*?)(?:, OS ABI.*)?\) => (/.*)$", listing, re.MULTILINE)
    kinds = kinds or [kind for name, kind, _ in rows if name == "libc.so.6"][:1]
    return {name: Path(path) for name, kind, path in reversed(rows) if kind in kinds}


def is_system_program(path: Path) -> bool:
    """Whether the file is in a system folder. A student's symbolic link to ld does not count."""
    folders = (*matching(*_PROGRAM_FOLDERS), Path(sysconfig.get_path("scripts")))
    return os.path.isfile(path) and path.absolute().parent in folders


def build_view(helpers: Sequence[str]) -> View:
    view = helpers_view(helpers) + View(matching(*_SYSTEM), search=(Path("/usr/local/bin"),))
    programs = list(matching(*(f"{folder}/*" for folder in _PROGRAM_FOLDERS)))
    # Rust and Go are often installed outside /usr, behind a program that chooses the version.
    for root in _toolchain("rustc", "--print", "sysroot"):
        view += View((root,), search=(root / "bin",), variables=(("CARGO_NET_OFFLINE", "true"),))
        programs += matching("lib/rustlib/*/bin/*", under=root)
    for root in _toolchain("go", "env", "GOROOT"):
        settings = (("GOROOT", str(root)), ("GOPROXY", "off"), ("GOTOOLCHAIN", "local"))
        view += View((root,), search=(root / "bin",), variables=settings)
        view += View(run_only=matching("pkg/tool/*/link", under=root))
    linkers = [path for path in programs if LINKER_NAME.fullmatch(path.name) and _is_elf(path)]
    archives = matching(*(f"{folder}/lib*.a" for folder in _LIBRARY_FOLDERS))
    embeddable = [path for path in archives if LIBRARY_NAME.fullmatch(path.name)]
    installed = matching("/usr/lib/python3*/*-packages/link*", "/usr/local/lib/python3*/*/link*")
    hidden = (Path("/usr/src"), *embeddable, *installed, *PACKAGES.values())
    return view + View(hidden=hidden, run_only=tuple(linkers))


def trusted_view(program: Path) -> View:
    """Return the view of a trusted linker: the system, our Python, and the linker's own files."""
    prefix = program.resolve().parent.parent
    own = with_libraries([program]).paths + matching("bin", "lib*", under=prefix)
    python = (sys.executable, sys.prefix, sys.base_prefix, site.getusersitepackages())
    sources = (package.parent for package in PACKAGES.values())
    paths = (*matching(*_SYSTEM), *own, *map(Path, python), *sources)
    return View(paths, search=(program.parent, Path(sys.executable).parent))


def _toolchain(program: str, *question: str) -> list[Path]:
    answer = ask(program, *question) if shutil.which(program) else ""
    return [Path(answer)] if os.path.isdir(answer) else []


def _is_elf(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
