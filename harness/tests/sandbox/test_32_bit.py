"""32-bit submissions on x86-64, and programs that this machine cannot start.

test_guards.py tries each guard with 32-bit code too. Here are the calls that only i386 has.
"""

import ctypes
import errno
import re
import struct
import subprocess
from functools import cache
from pathlib import Path

import pytest

from confining import GCC_32, NEEDS_32_BIT, in_child
from linkmodel.formats.elf.elf_class import with_header
from linkspec.sandbox import policy
from linkspec.sandbox.config import SOURCES
from linkspec.sandbox.confinement import open_confinement
from linkspec.sandbox.errors import ConfinementError
from linkspec.sandbox.install import install
from linkspec.sandbox.needs import Needs

pytestmark = NEEDS_32_BIT

HELLO = '#include <stdio.h>\nint main(void) { puts("started"); return 3; }'
CROSS_LIBRARIES = "/usr/i686-linux-gnu/lib"
LOADER = Path("/lib/ld-linux.so.2")
SHMGET, UNUSED_KEY = 23, 0x6C6E6B73


def hello(bench, *options, compiler=GCC_32):
    folder = bench.folder({"hello.c": HELLO})
    subprocess.run([compiler, *options, "-o", "hello", "hello.c"], cwd=folder, check=True)
    return folder / "hello"


def starts(bench, program):
    ran = bench.run(program)
    return (ran.status, ran.stdout) == (3, b"started\n")


@cache
def numbers(header="asm/unistd_32.h"):
    macros = subprocess.check_output(["gcc", "-E", "-dM", "-include", header, "-xc", "/dev/null"])
    return dict(re.findall(r"#define __NR_(\w+) (\d+)", macros.decode()))


def test_a_static_program_starts_alone_or_from_a_script(bench):
    path = hello(bench, "-static")
    program = bench.install(path)
    assert starts(bench, program)
    assert program.needs == Needs(is_32_bit=True)
    (path.parent / "linker").write_text('#!/bin/sh\nexec "$(dirname "$0")/hello"')
    wrapped = bench.install(path.parent, entry=["linker"])
    assert starts(bench, wrapped)
    assert wrapped.needs.is_32_bit


def test_a_dynamic_program_starts_if_the_host_has_its_libraries(bench):
    if LOADER.exists():
        assert starts(bench, bench.install(hello(bench)))
    else:
        with pytest.raises(ConfinementError, match=r"/lib/ld-linux\.so\.2.*libc6-i386"):
            bench.install(hello(bench))


def test_a_dynamic_program_can_have_its_libraries_from_a_helper(bench):
    option = f"-Wl,--dynamic-linker={CROSS_LIBRARIES}/ld-linux.so.2,-rpath,{CROSS_LIBRARIES}"
    path = hello(bench, option)
    assert starts(bench, bench.install(path, helpers=[CROSS_LIBRARIES]))
    with pytest.raises(ConfinementError, match=r"needs the ELF interpreter.*`helpers`"):
        bench.install(path)


def test_only_the_allowed_32_bit_libraries_are_shown(shop, monkeypatch):
    root = shop / "root"
    (root / "lib").mkdir(parents=True)
    for name in ("libc.so.6", "libm.so.6", "libanl.so.1", "libnsl.so.1"):
        (root / "lib" / name).write_bytes(Path(CROSS_LIBRARIES, name).read_bytes())
    shop.run(["/sbin/ldconfig", "-X", "-f", "/dev/null", "-C", root / "cache", root / "lib"])
    ask = policy.ask
    monkeypatch.setattr(policy, "ask", lambda *words: ask(*words, "-C", str(root / "cache")))
    shown = policy.i386_view(["libanl.so.1"]).files
    ours = [path.name for path in shown if path.is_relative_to(root)]
    assert ours == ["libanl.so.1", "libc.so.6", "libm.so.6"]


def test_a_hog_is_stopped(bench):
    bench = bench.with_32_bit_prowler
    assert bench.run(bench.prowler, "memory", memory_mb=64).limit == "memory"
    assert bench.run(bench.prowler, "big-file", disk_mb=2).limit == "disk"


# Each has arguments with which it would do nothing if it reached the kernel.
CALLS = {
    "socket": ((-1, 0, 0), errno.EACCES),
    "socketcall": ((1, 0, 0), errno.EACCES),
    "ipc": ((SHMGET, UNUSED_KEY, 0), errno.ENOSYS),
    "shmget": ((UNUSED_KEY, 0, 0), errno.ENOSYS),
    "semtimedop_time64": ((-1, 0, 0), errno.ENOSYS),
    "chown32": ((0, 0, 0), 0),
    "lchown32": ((0, 0, 0), 0),
    "fchown32": ((-1, 0, 0), 0),
}


def test_the_calls_of_i386_are_refused_like_the_native_ones(bench, unconfined):
    def error_of(bench, name):
        bench = bench.with_32_bit_prowler
        return bench.run(bench.prowler, "call", numbers()[name], *CALLS[name][0]).status

    for name, (_, error) in CALLS.items():
        assert error_of(bench, name) == error != error_of(unconfined, name), name


UNDER_OLD_LANDLOCK = """
#define main supervisor_main
#include "supervisor.c"
#undef main
int main(int argc, char **argv) {
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  filter_system_calls(0, 0, 2);
  return execv(argv[1], argv + 1);
}
"""


def test_the_rules_that_fill_gaps_in_landlock_cover_i386(shop, unconfined):
    """The filter alone, as it is for a Landlock that does not guard truncation."""
    shop.write({"old.c": UNDER_OLD_LANDLOCK})
    shop.run(["gcc", f"-I{SOURCES}", "-o", "old", "old.c", SOURCES / "supervisor_i386.c"])
    prowler = unconfined.with_32_bit_prowler.prowler.command[0]
    errors = {"truncate": errno.EACCES, "truncate64": errno.EACCES}
    for name, error in (errors | {"utimensat": 0, "utimensat_time64": 0}).items():
        call = [prowler, "call", numbers()[name], "-1", "0", "0"]
        assert subprocess.call([shop / "old", *call]) == error != subprocess.call(call), name


def test_every_second_form_of_a_refused_call_is_refused_too():
    refused = set(re.findall(r"__NR_(\w+)", (SOURCES / "supervisor_rules.h").read_text()))
    forms = {name + suffix for name in refused for suffix in ("32", "64", "_time64")}
    assert "truncate64" in forms & numbers().keys()
    assert forms & numbers().keys() <= refused


def test_a_machine_that_runs_no_32_bit_code_is_named_as_the_cause(benches):
    path = hello(benches("landlock-user"), "-static")

    def in_container():
        """Under a filter that refuses every i386 call, as some containers have."""
        load_abi, is_i386 = (0x20, 0, 0, 4), (0x15, 0, 1, 0x4000_0003)
        refuse, allow = (6, 0, 0, 0x5_0000 | errno.ENOSYS), (6, 0, 0, 0x7FFF_0000)
        code = b"".join(struct.pack("HBBI", *step) for step in (load_abi, is_i386, refuse, allow))
        steps, libc = ctypes.create_string_buffer(code), ctypes.CDLL(None)
        no_new_privileges, set_seccomp = 38, 22
        libc.prctl(no_new_privileges, 1, 0, 0, 0)
        assert libc.prctl(set_seccomp, 2, struct.pack("HP", 4, ctypes.addressof(steps))) == 0
        with open_confinement(mechanism="landlock") as confinement:
            install(confinement, path)

    with pytest.raises(ConfinementError, match="kernel or container does not run those"):
        in_child(in_container)


@pytest.mark.needs("aarch64-linux-gnu-gcc")
@pytest.mark.parametrize("options", [("-static",), ("-mbig-endian", "-nostdlib", "-static")])
def test_a_program_for_another_cpu_is_not_the_students_fault(unconfined, options):
    folder = unconfined.folder({"a.c": "int main(void) { return 0; }"})
    subprocess.run(["aarch64-linux-gnu-gcc", *options, "-emain", "a.c"], cwd=folder, check=True)
    with pytest.raises(ConfinementError, match="for 64-bit AArch64, and this machine is x86_64"):
        unconfined.install(folder / "a.out")


def test_a_missing_interpreter_is_not_the_students_fault(bench):
    path = hello(bench, "-Wl,--dynamic-linker=/nix/store/ld.so", compiler="gcc")
    with pytest.raises(ConfinementError, match=r"needs the ELF interpreter '/nix/store/ld\.so'"):
        bench.install(path)


DAMAGE = {
    "cut-in-the-header": lambda data: data[:30],
    "cut-in-the-program-headers": lambda data: data[:100],
    "cut-in-a-segment": lambda data: data[:4200],
    "unknown-cpu": lambda data: with_header(data, machine=0xBEEF),
    "wrong-entry-size": lambda data: with_header(data, phentsize=7),
}


@pytest.mark.parametrize("compiler", ["gcc", GCC_32])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_program_is_the_students_fault(unconfined, damage, compiler):
    path = hello(unconfined, "-Wl,--dynamic-linker=/nix/store/ld.so", compiler=compiler)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    ran = unconfined.run(unconfined.install(path))
    assert ran.stopped.startswith("could not start")
    assert not ran.machine_fault
