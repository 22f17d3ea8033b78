"""Links of newlib firmware for Cortex-M, and runs of it from reset."""

import shlex
import sys
from pathlib import Path

from linkspec.run.check import check_run
from linkspec.run.subject import Subject
from linkspec.spec.format import Run
from real_programs import SOURCES

GCC = "arm-none-eabi-gcc"
CORES = {"cortex-m0": "", "cortex-m4": "", "cortex-m7": "-mfloat-abi=hard"}
PROGRAMS = {"ld": "arm-none-eabi-ld", "model": str(Path(sys.executable).with_name("ld.linkspec"))}
SCRIPTED = f"{SOURCES}/firmware.c -T {SOURCES}/firmware.ld"
PRINTED = "flash 5 57\nthumb 6 13\nveneer 8 78\n"


def link_firmware(shop, core, linker, arguments):
    """Compiles the source that is the first argument, links `app`, and returns the linker's."""
    source, *rest = arguments.split()
    driver = [GCC, f"-mcpu={core}", *CORES[core].split(), "--specs=nosys.specs"]
    shop.run([*driver, "-O1", "-ffunction-sections", "-funwind-tables", "-c", source, "-o", "a.o"])
    shown = shop.run([*driver, "-###", "-fno-use-linker-plugin", "a.o", *rest, "-o", "app"]).stderr
    words = next(shlex.split(line)[1:] for line in shown.splitlines() if "collect2 " in line)
    shop.run([PROGRAMS.get(linker, linker), *words])
    return words


def run_firmware(folder, core):
    """The findings of a run of firmware.c."""
    flash, ram = (
        {"origin": 0x0800_0000, "length": 0x40000},
        {"origin": 0x2000_0000, "length": 0x8000},
    )
    board = {"core": core, "flash": flash, "ram": ram}
    run = Run.model_validate({"board": board, "exit": 15, "stdout": PRINTED})
    seen = check_run(run, Subject(folder, "app", {}, lambda *_: None)).observations
    return [*seen.findings, *seen.reasons]
