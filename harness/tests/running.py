"""Linking small programs in a workshop and checking `run` statements about them."""

import json
from pathlib import Path

import pytest

from crossing import FOREIGN, WITH_LIBC
from linkmodel.arch import ARCHES
from linkspec.run.check import check_run
from linkspec.run.cpus import CPUS
from linkspec.run.emulator.emulate import emulate
from linkspec.run.launch import Launch, RunLimits
from linkspec.run.native.process import run_natively
from linkspec.run.subject import Subject
from linkspec.spec.format import Run
from linkspec.toolchain.host import HOST_ARCH, gnu_tool
from reasons import disagreements_of

INTERPRETER = "-dynamic-linker /lib64/ld-linux-x86-64.so.2"
RUNTIME = Path(__file__).parents[2] / "corpus/runtime"
TIGHT = RunLimits(cpu_seconds=1, sleep_seconds=1, output=4096, memory=64 << 20)


def link(shop, steps, linker="ld.bfd", interpreter=None):
    """Returns the plans."""
    plans, loader = {}, f"-dynamic-linker {interpreter}" if interpreter else INTERPRETER
    for output, arguments in steps.items():
        if "-shared" not in arguments:
            is_dynamic = ".so" in arguments or "-pie" in arguments
            arguments = f"{loader * is_dynamic} start.o {arguments}"
        shop.run(f"{linker} -o {output} {arguments}")
        plans[output] = shop.plan(f"-o {output} {arguments}")
    return plans


def check(shop, plans, native=True, located=True, **statements):
    def locate(file, name):
        rows = (line.split() for line in shop.run(["nm", file], check=False).stdout.splitlines())
        return next((int(r[0], 16) for r in rows if located and r[2:] == [name]), None)

    run = Run.model_validate_json(json.dumps(statements))
    seen = check_run(run, Subject(shop.folder, "app", plans, locate, native)).observations
    assert not disagreements_of(seen)
    return seen


def outcome(seen):
    """The facts that failed, and those that were left unchecked."""
    unchecked = [text.partition(":")[0] for text in seen.unchecked_facts]
    return [finding.fact for finding in seen.findings if finding.fact], unchecked


def holds(seen):
    return not (seen.findings or seen.unchecked_facts)


def launch(shop, **env):
    return Launch(shop.folder.resolve(), "app", {"LD_LIBRARY_PATH": ".", **env})


def both_ways(shop):
    """The emulator's trace, once the real CPU has been seen to agree with it."""
    emulated, real = emulate(launch(shop)), run_natively(launch(shop))
    assert (emulated.ending, emulated.stdout) == (real.ending, real.stdout)
    return emulated


def build_c(shop, text, flags="", compiler="gcc"):
    shop.write({"main.c": text})
    shop.run(f"{compiler} -w main.c {flags} -o app")


def build_bare(shop, text):
    shop.compile({"main.c": text})
    return link(shop, {"app": "main.o"})


def build_assembly(shop, body, rest=""):
    shop.compile({"main.s": f".globl main\nmain: {body}\nret\n{rest}\n"})
    return link(shop, {"app": "main.o"})


class ResolvedSymbol:
    """GNU's tools for one CPU, at work in a shop."""

    def __init__(self, shop, name):
        self.shop, self.arch, self.name = shop, ARCHES[name], name
        self.gcc, self.ld = (gnu_tool(tool, self.arch) for tool in ("gcc", "ld"))
        self.root = CPUS[self.arch.name].system_root

    def compile(self, sources, flags="-fno-pic"):
        self.shop.write(sources)
        start = [] if (self.shop / "start.o").exists() else [RUNTIME / self.name / "start.s"]
        options = ["-c", "-w", "-fno-stack-protector", "-Wa,--noexecstack", *flags.split()]
        self.shop.run([self.gcc, *options, *start, *sources])

    def link(self, steps, linker=None):
        """Returns the plans."""
        steps = {output: f"-m {self.arch.emulation} {words}" for output, words in steps.items()}
        return link(self.shop, steps, linker or self.ld, self.arch.interpreter)

    def assemble(self, body, rest=""):
        self.compile({"main.s": f".globl main\nmain: {body}\nret\n{rest}\n"})
        return self.link({"app": "main.o"})

    @property
    def runtime(self):
        """libc and ld.so, as arguments of `ld`."""
        libc = self.shop.run(f"{self.gcc} -print-file-name=libc.so.6").stdout.strip()
        return f"{libc} {self.root}{self.arch.interpreter}"


def cpu(name, *values):
    """A test's parameters, the first of which is a CPU."""
    tools = [gnu_tool("gcc", ARCHES[name]), *[f"qemu-{name}"] * (name != HOST_ARCH)]
    return pytest.param(name, *values, marks=pytest.mark.needs(*tools))


EVERY_CPU = pytest.mark.parametrize("name", [cpu(name) for name in WITH_LIBC])
OTHER_CPUS = pytest.mark.parametrize("name", [cpu(name) for name in FOREIGN])
