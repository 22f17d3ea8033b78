"""Real programs, with their real libraries, and how the compiler's driver links each one."""

import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

SOURCES = Path(__file__).parents[2] / "corpus" / "programs"
LIBRARIES = "/usr/lib/x86_64-linux-gnu"


class Program(NamedTuple):
    driver: str
    source: str
    cflags: str
    ldflags: str
    stdout: str
    archives: tuple[str, ...] = ()

    def compile(self, folder):
        """Leaves `main.o` in the folder."""
        command = [self.driver, "-c", "-O1", *self.cflags.split(), SOURCES / self.source]
        subprocess.run([*command, "-o", "main.o"], cwd=folder, check=True)

    def link_command(self, folder, linker):
        """The driver's command that makes `app` from `main.o` with that linker, in the folder."""
        tools = Path(folder, f"with-{Path(linker).name}")
        if not tools.exists():
            tools.mkdir()
            (tools / "ld").symlink_to(shutil.which(linker))
        return [self.driver, f"-B{tools}", *self._link_words]

    def ld_arguments(self, folder):
        """What the driver would hand to the linker, to make `app` from `main.o`."""
        command = [self.driver, "-###", "-fno-use-linker-plugin", *self._link_words]
        shown = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
        return next(shlex.split(x)[1:] for x in shown.stderr.splitlines() if "collect2 " in x)

    @property
    def _link_words(self):
        return ["main.o", *self.archives, *self.ldflags.split(), "-o", "app"]


HELLO = "hello, world\n"
PROGRAMS = {
    "hello-pie": Program("gcc", "hello.c", "-fPIE", "-pie", HELLO),
    "hello-no-pie": Program("gcc", "hello.c", "-fno-pic", "-no-pie", HELLO),
    "hello-static": Program("gcc", "hello.c", "-fno-pic", "-static", HELLO),
    "hello-static-pie": Program("gcc", "hello.c", "-fPIE", "-static-pie", HELLO),
    "hello-musl": Program("musl-gcc", "hello.c", "-fPIE", "-pie", HELLO),
    "hello-musl-static": Program("musl-gcc", "hello.c", "-fno-pic", "-static", HELLO),
    "throw-static": Program(
        "g++",
        "throw.cc",
        "",
        "-static -pthread",
        "unwound main\ncaught main 41\nunwound worker\ncaught worker 41\n"
        "unwound main\ncaught main 42\n",
    ),
    "sqlite-static": Program(
        "gcc",
        "sqlite.c",
        "",
        "-static -lm",
        "total=5050\nroot=10.0\n",
        (f"{LIBRARIES}/libsqlite3.a",),
    ),
    "crypto-pie": Program(
        "gcc",
        "digest.c",
        "-fPIE",
        "-pie",
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\n",
        (f"{LIBRARIES}/libcrypto.a",),
    ),
    "python": Program(
        "gcc",
        "python.c",
        "-fno-pic",
        "-no-pie -Wl,-E -lexpat -lz -lm",
        ".so ('ok', 3)\n",
        (f"{LIBRARIES}/libpython3.11.a",),
    ),
}
LLVM = "/usr/lib/llvm-14"
_LLVM_PARTS = """
    X86CodeGen CFGuard GlobalISel X86Desc X86Info MCDisassembler SelectionDAG Instrumentation
    AsmPrinter DebugInfoMSF CodeGen Target ScalarOpts InstCombine AggressiveInstCombine
    TransformUtils BitWriter Analysis ProfileData DebugInfoDWARF Object TextAPI MCParser MC
    DebugInfoCodeView BitReader Core Remarks BitstreamReader BinaryFormat Support Demangle
"""
LARGE_PROGRAMS = {
    "llvm": Program(
        "g++",
        "llvm.c",
        f"-xc -fPIE -I{LLVM}/include",
        "-pie -lz -ltinfo",
        "it returns 42\n",
        tuple(f"{LLVM}/lib/libLLVM{part}.a" for part in _LLVM_PARTS.split()),
    ),
}
"""For campaigns and benchmarks, which name them. LLVM's archives are in Debian's llvm-14-dev."""


def program_cases(*names):
    """Parameters for a test: the named programs, or all, each marked with what it needs."""
    return [
        pytest.param(program, id=name, marks=pytest.mark.needs(program.driver, *program.archives))
        for name, program in (PROGRAMS | LARGE_PROGRAMS).items()
        if name in names or (name in PROGRAMS and not names)
    ]
