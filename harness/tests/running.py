"""Linking small programs in a workshop and checking `run` statements about them."""

import json

from linkspec.run.check import Subject, check_run
from linkspec.run.emulate import emulate
from linkspec.run.launch import Launch, Limits
from linkspec.run.native import run_natively
from linkspec.spec.format import Run

INTERPRETER = "-dynamic-linker /lib64/ld-linux-x86-64.so.2"
TIGHT = Limits(cpu_seconds=1, sleep_seconds=1, output=4096, memory=64 << 20)


def link(shop, steps, linker="ld.bfd"):
    """Returns the plans."""
    plans = {}
    for output, arguments in steps.items():
        if "-shared" not in arguments:
            is_dynamic = ".so" in arguments or "-pie" in arguments
            arguments = f"{INTERPRETER * is_dynamic} start.o {arguments}"
        shop.run(f"{linker} -o {output} {arguments}")
        plans[output] = shop.plan(f"-o {output} {arguments}")
    return plans


def check(shop, plans, native=True, located=True, **statements):
    def locate(file, name):
        rows = (line.split() for line in shop.run(["nm", file], check=False).stdout.splitlines())
        return next((int(r[0], 16) for r in rows if located and r[2:] == [name]), None)

    run = Run.model_validate_json(json.dumps(statements))
    seen = check_run(run, Subject(shop.folder, "app", plans, locate, native)).observations
    assert not seen.disagreements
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
