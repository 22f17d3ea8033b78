"""What a build sees: the system's compilers, and linkers that it can run but not copy."""

import os
import shutil
import site
import sys
import sysconfig
from pathlib import Path

import linkmodel
import linkspec
from linkspec.sandbox.linkers import LIBRARY_NAME, LINKER_NAME
from linkspec.sandbox.view import View, ask, matching, with_libraries

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib*", "/etc/alternatives", "/etc/ld.so.*", "/etc/java*")
_PROGRAM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/usr/*-*/bin", "/usr/lib/llvm*/bin")
_LIBRARY_FOLDERS = ("/usr/lib*", "/usr/local/lib", "/usr/lib/*-linux-*", "/usr/lib/llvm*/lib")
_OWN_PACKAGES = tuple(Path(package.__path__[0]) for package in (linkmodel, linkspec))


def is_system_program(path: Path) -> bool:
    """Symbolic links are not followed, so a student's link to ld does not count."""
    folders = (*matching(*_PROGRAM_FOLDERS), Path(sysconfig.get_path("scripts")))
    return os.path.isfile(path) and path.absolute().parent in folders


def build_view() -> View:
    view = View(matching(*_SYSTEM), search=(Path("/usr/local/bin"),))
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
    return view + View(
        hidden=(Path("/usr/src"), *embeddable, *installed, *_OWN_PACKAGES), run_only=tuple(linkers)
    )


def trusted_view(program: Path) -> View:
    """For a linker that the instructor vouches for: the system, our Python, and its own files."""
    prefix = program.resolve().parent.parent
    own = with_libraries([program]).paths + matching("bin", "lib*", under=prefix)
    python = (sys.executable, sys.prefix, sys.base_prefix, site.getusersitepackages())
    sources = (package.parent for package in _OWN_PACKAGES)
    return View(
        (*matching(*_SYSTEM), *own, *map(Path, python), *sources),
        search=(program.parent, Path(sys.executable).parent),
    )


def _toolchain(program: str, *question: str) -> list[Path]:
    answer = ask(program, *question) if shutil.which(program) else ""
    return [Path(answer)] if os.path.isdir(answer) else []


def _is_elf(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
