"""Links for each CPU by its own GNU tools, and their plans."""

import shlex

import pytest

from audited import dialect_of
from linkmodel.arch import ARCHES
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.elf.audit.output import audit_output
from linkspec.shipped import CORPUS
from linkspec.toolchain.host import HOST_ARCH, gnu_tool

WITH_LIBC = [name for name in ARCHES if name != "riscv32"]
"""Debian has no C library for RV32, nor a compiler whose default it is. It has tests of its own."""
FOREIGN = [name for name in WITH_LIBC if name != HOST_ARCH]


def tool(cpu, name):
    """`gcc`, `g++`, `ld` and `ld.gold` are built for one CPU. The other linkers serve all."""
    return gnu_tool(name, ARCHES[cpu]) if name in ("gcc", "g++", "ld", "ld.gold") else name


def on(cpu, *tools):
    """A mark for a test that needs a CPU's compiler, and these."""
    return pytest.mark.needs(*(tool(cpu, name) for name in ("gcc", *tools)))


def cpus(*names):
    return [pytest.param(cpu, marks=on(cpu)) for cpu in names or FOREIGN]


def pairs(*linkers):
    """Each foreign CPU with each linker. gold has no RISC-V."""
    return [
        pytest.param(cpu, linker, marks=on(cpu, linker))
        for cpu in FOREIGN
        for linker in linkers
        if (cpu, linker) != ("riscv64", "ld.gold")
    ]


def far_section(linker):
    """Starts `.far`. With the flags of `.text`, lld would fill the gigabytes between the two."""
    return '.section .far,"awx"' if "lld" in linker else '.section .far,"ax"'


def compile_for(shop, cpu, sources, flags="-O1 -fno-pic"):
    """As `shop.compile`, with that CPU's `start.o`."""
    shop.write(sources)
    start = [] if (shop / "start.o").exists() else [CORPUS / "runtime" / cpu / "start.s"]
    options = f"-c -fno-stack-protector -Wa,--noexecstack {flags}".split()
    shop.run([tool(cpu, "gcc"), *ARCHES[cpu].compiler_options, *options, *start, *sources])


def link_for(shop, cpu, linker, arguments, linked_as=None):
    """The plan and the output. With `linked_as`, the linker is given other arguments."""
    words = shlex.split(arguments) if isinstance(arguments, str) else arguments
    given = shlex.split(linked_as) if linked_as else words
    shop.run([tool(cpu, linker), "-m", ARCHES[cpu].emulation, *given, "-o", "app"])
    plan = make_plan(parse_command([*words, "-o", "app"], shop.folder), dialect_of(linker))
    return plan, (shop / "app").read_bytes()


def audit_for(shop, cpu, linker, arguments, linked_as=None):
    return audit_output(*link_for(shop, cpu, linker, arguments, linked_as))
