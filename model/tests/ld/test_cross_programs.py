"""The model links real programs for the other CPUs, and they run under qemu-user with glibc."""

import sys
from pathlib import Path

import pytest

from cross import CPUS, NAMES, Cross, tools
from linkmodel.arch import ARCHES
from model_linker import link, section
from real_programs import HELLO, PROGRAMS, SOURCES

LD_LINKSPEC = Path(sys.executable).with_name("ld.linkspec")
WITH_CXX = [
    pytest.param(name, marks=[tools(name), pytest.mark.needs(f"{ARCHES[name].triple}-g++")])
    for name in NAMES
]

LIBRARY = """
__thread int shared_tls = 30;
static __thread int own_tls = 5, own_zero;
int variable[3] = {1, 2, 3};
int function(void) { return own_tls++ + own_zero++ + shared_tls; }
int (*address_in_library(void))(void) { return function; }
int *variable_in_library(void) { return &variable[1]; }
extern int chosen(void);
int call_back(void) { int (*volatile f)(void) = chosen; return f() + chosen(); }
"""
MAIN = """
#include <stdio.h>
extern __thread int shared_tls;
extern int variable[3], function(void), (*address_in_library(void))(void), call_back(void);
extern int *variable_in_library(void), missing(void) __attribute__((weak));
__thread int own __attribute__((aligned(64))) = 7;
static __thread int first = 1, second;
static int eleven(void) { return 11; }
static void *resolve(void) { return eleven; }
int chosen(void) __attribute__((ifunc("resolve")));
int (*pointer)(void) = chosen, *element = &variable[1], constructed;
__attribute__((constructor)) static void construct(void) { constructed = 1; }
int main(void) {
  shared_tls += own + first++ + second++;
  printf("%d %d %d %d %d ", function(), chosen(), pointer(), call_back(), variable[2]);
  printf("%d %d ", address_in_library() == function, variable_in_library() == element);
  printf("%d %d %d\\n", missing ? missing() : 0, constructed, (int)((long)&own % 64));
}
"""
PRINTED = "43 11 11 22 3 1 1 0 1 0\n"


def drive(cpu, command):
    link(cpu.shop, cpu.arguments(command))


def printed(cpu):
    assert cpu.shop.run("readelf --all --wide a.out").stderr == ""
    done = cpu.run()
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def under_the_driver(cpu, driver, arguments):
    (cpu.shop / "tools").mkdir()
    (cpu.shop / "tools/ld").symlink_to(LD_LINKSPEC)
    cpu.tool(f"{driver} -Btools {arguments}")
    return printed(cpu)


@pytest.mark.parametrize("name", CPUS)
@pytest.mark.parametrize("kind", ["-static", "-pie"])
def test_hello_world(shop, name, kind):
    assert under_the_driver(Cross(shop, name), "gcc", f"{kind} {SOURCES}/hello.c") == HELLO


@pytest.mark.parametrize("name", WITH_CXX)
@pytest.mark.parametrize(
    "flags", ["-pie", pytest.param("-static -Wl,--gc-sections", marks=pytest.mark.campaign)]
)
def test_exceptions_in_two_threads(shop, name, flags):
    said = under_the_driver(Cross(shop, name), "g++", f"{flags} -pthread {SOURCES}/throw.cc")
    assert said == PROGRAMS["throw-static"].stdout


@pytest.mark.parametrize("name", CPUS)
def test_a_program_and_its_library(shop, name):
    """Every TLS model, IFUNC, a copy, one address for a function, and a weak name."""
    cpu = Cross(shop, name)
    dialects = {"i386": "-mtls-dialect=gnu2", "aarch64": "-mtls-dialect=trad"}
    dialect = dialects.get(name, "")
    for library_flags, flags, options in (
        ("", "-fno-pic", "-no-pie"),
        ("-ftls-model=initial-exec", "-fPIE", "-pie -Wl,-z,now,-z,pack-relative-relocs"),
        ("-fno-plt", "-fPIC -fno-plt", "-pie -Wl,--hash-style=sysv"),
        (dialect, f"-fPIC {dialect}", "-no-pie"),
        ("", "-fPIC -ffunction-sections", "-pie -Wl,--gc-sections,--icf=safe"),
    ):
        cpu.compile({"library.c": LIBRARY}, f"-O2 -fPIC {library_flags}")
        cpu.compile({"main.c": MAIN}, f"-O2 {flags}")
        drive(cpu, "gcc -shared library.o -o libx.so")
        drive(cpu, f"gcc main.o -L. -lx {options}")
        assert printed(cpu) == PRINTED, flags


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *(pytest.param(name, "-static", marks=tools(name)) for name in NAMES),
        # For Arm and RISC-V, glibc has no start file for a static PIE.
        *(pytest.param(name, "-static-pie", marks=tools(name)) for name in NAMES[:2]),
    ],
)
def test_the_same_in_one_static_program(shop, name, kind):
    cpu = Cross(shop, name)
    cpu.compile({"library.c": LIBRARY, "main.c": MAIN}, "-O2 -fPIC")
    drive(cpu, f"gcc {kind} main.o library.o")
    assert printed(cpu) == PRINTED


@pytest.mark.parametrize("name", CPUS)
def test_gnu_ld_finishes_a_partial_link(shop, name):
    cpu = Cross(shop, name)
    cpu.compile({"library.c": LIBRARY, "main.c": MAIN}, "-O2 -fPIC -g -gz -falign-functions=32")
    link(shop, "-r main.o library.o -o both.o")
    cpu.tool("gcc both.o")
    assert printed(cpu) == PRINTED
    assert cpu.address("function") % 32 == cpu.arch.state_bit
    assert source_line(cpu, "call_back") == "library.c:9"


@tools("aarch64")
def test_a_partial_link_keeps_the_slots_of_two_sections_apart(shop):
    """For a local name, this assembler asks for the slot of its section."""
    cpu = Cross(shop, "aarch64")
    own = (
        ".data; own: .long {}; .text; adrp x1, :got:own; ldr x1, [x1, :got_lo12:own]; ldr w1, [x1]"
    )
    cpu.start()
    cpu.compile(
        {
            "a.s": f".globl main; main: {own.format(40)}; mov w0, w1; b more\n",
            "b.s": f".globl more; more: {own.format(2)}; add w0, w0, w1; ret\n",
        }
    )
    link(shop, "-r a.o b.o -o both.o")
    cpu.tool("ld start.o both.o")
    assert cpu.run().returncode == 42


def source_line(cpu, function):
    return cpu.tool(f"addr2line -s {cpu.address(function):#x}").stdout.strip()


@pytest.mark.parametrize("name", CPUS)
def test_compressed_debug_sections_are_relocated(shop, name):
    cpu = Cross(shop, name)
    cpu.compile({"library.c": LIBRARY, "main.c": MAIN}, "-O2 -fPIC -g -gz -falign-functions=32")
    assert section(shop, "main.o", ".debug_info").is_compressed
    drive(cpu, "gcc -gz main.o library.o")
    assert section(shop, "a.out", ".debug_info").is_compressed
    assert [source_line(cpu, f) for f in ("eleven", "call_back")] == ["main.c:8", "library.c:9"]
    assert shop.run("readelf --debug-dump a.out").stderr == ""
