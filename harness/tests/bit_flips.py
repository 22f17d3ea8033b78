"""Flips single bits anywhere in a right output, and runs each copy that the audit still passes.

    python harness/tests/bit_flips.py COUNT [WORD...]

makes COUNT changes to each output whose name has all the words, and lists the false passes. Both
folders of tests must be on PYTHONPATH.
"""

import os
import random
import shlex
import subprocess
import sys
from bisect import bisect_right
from collections import Counter
from itertools import pairwise, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import firmware
from audited import dialect_of
from crossing import WITH_LIBC, compile_for, tool
from linkmodel.arch import ARCHES
from linkmodel.arch.read import read_elf
from linkmodel.formats.elf.abi import SHT
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Verdict, decide
from linkspec.run.emulator.emulate import emulate
from linkspec.run.launch import Launch
from linkspec.run.loader.start import under_model_loader
from linkspec.shipped import CORPUS
from linkspec.toolchain.host import HOST_ARCH
from real_programs import SOURCES
from workshop import Workshop

MAIN = "int work(void); int main(void) { return work(); }"
LINKERS = ("ld", "ld.gold", "ld.lld-22", "ld.mold", "model")
KINDS = {
    "static": ("-fno-pic", "-static"),
    "fixed": ("-fno-pic", "-no-pie"),
    "pie": ("-fPIE", "-pie"),
    "shared": ("-fPIC", "-shared"),
}
_SECONDS = 20


class Subject(NamedTuple):
    cpu: str
    library: str
    """glibc or musl, whose loader runs it. With `none`, the model's loader does. With newlib it is
    firmware, and its kind is the core that runs it."""
    language: str
    kind: str
    linker: str

    def __str__(self):
        return " ".join(self)

    @property
    def driver(self):
        if self.library == "musl":
            return "musl-gcc"
        if self.library == "newlib":
            return firmware.GCC
        return tool(self.cpu, "gcc" if self.language == "c" else "g++")

    @property
    def program(self):
        """The linker's."""
        if self.linker == "model":
            return str(Path(sys.executable).with_name("ld.linkspec"))
        if self.library == "newlib":
            return firmware.PROGRAMS.get(self.linker, self.linker)
        # Debian's mold makes a weak import of musl strong, and has wrong sizes on RISC-V.
        if self.linker == "ld.mold" and (self.library == "musl" or self.cpu.startswith("riscv")):
            return "ld.mold-2.40"
        return tool(self.cpu, self.linker)

    @property
    def dialect(self):
        return self.program if self.linker == "ld.mold" else self.linker

    @property
    def emulator(self):
        if self.cpu == HOST_ARCH or self.library == "newlib":
            return []
        return [f"qemu-{self.cpu}", "-L", f"/usr/{self.driver.rpartition('-')[0]}"]


SUBJECTS = [
    subject
    for subject in map(
        Subject._make, product(WITH_LIBC, ("glibc", "musl"), ("c", "cc"), KINDS, LINKERS)
    )
    if subject.library == "glibc" or (subject.cpu, subject.language) == (HOST_ARCH, "c")
    if (subject.cpu, subject.linker) != ("riscv64", "ld.gold")
    # These are wrong as they are: in their unwind records, and in a function's alignment.
    if (subject.cpu, subject.linker)
    not in (("aarch64", "ld.gold"), ("arm", "ld.mold"), ("riscv64", "ld.mold"))
    or subject.kind != "static"
    # So is this one: mold leaves a sequence of erratum 843419.
    if str(subject) != "aarch64 glibc cc static ld.mold"
]
SUBJECTS += [
    Subject("riscv32", "none", "c", kind, linker)
    for kind, linker in product(KINDS, LINKERS)
    if linker != "ld.gold"
]
SUBJECTS += [
    Subject("arm", "newlib", "c", core, linker)
    for core, linker in product(firmware.CORES, ("ld", "ld.lld-22", "model"))
]


class Trial:
    """One output, in a folder where it can be run."""

    def __init__(self, subject, folder):
        self.subject, self.folder = subject, folder
        self.path = folder / ("libwork.so" if subject.kind == "shared" else "app")
        own = {"none": self._link_bare, "newlib": self._link_firmware}
        words = own.get(subject.library, self._link_with_libc)()
        self.plan = make_plan(parse_command(words, folder), dialect_of(subject.dialect))
        self.data = self.path.read_bytes()
        self.right = self.run(self.data)
        self.regions = _regions(self.data)

    def _link_bare(self):
        """Returns the linker's arguments."""
        cpu, kind, shop = self.subject.cpu, self.subject.kind, Workshop(self.folder)
        arch, text = ARCHES[cpu], (SOURCES / "freestanding.c").read_text()
        flags = (
            f"-O1 -include {CORPUS}/runtime/{cpu}/cpu.h {'-DSTATIC' if kind == 'static' else ''}"
        )
        compile_for(shop, cpu, {"main.c": MAIN, "work.c": text}, f"{flags} {KINDS[kind][0]}")
        compile_for(shop, cpu, {"help.c": text}, f"{flags} -fPIC -DLIBRARY")
        gnu = f"{tool(cpu, 'ld')} -m {arch.emulation}"
        program = f"-dynamic-linker {arch.interpreter} start.o main.o"
        arguments = {
            "static": "start.o main.o work.o help.o",
            "fixed": f"{program} work.o libhelp.so",
            "pie": f"-pie {program} work.o libhelp.so",
            "shared": "-shared work.o libhelp.so",
        }
        words = ["-m", arch.emulation, *arguments[kind].split(), "-o", str(self.path)]
        shop.run(f"{gnu} -shared help.o -o libhelp.so")
        self._call(self.subject.program, *words)
        if kind == "shared":
            shop.run(f"{gnu} -pie {program} libwork.so -rpath-link . -o app")
        return words

    def _link_firmware(self):
        *_, core, linker = self.subject
        arguments = f"{firmware.SCRIPTED} --specs=nano.specs -Wl,--gc-sections,--strip-debug"
        return firmware.link_firmware(Workshop(self.folder), core, linker, arguments)

    def _link_with_libc(self):
        """Returns the linker's arguments."""
        subject, folder = self.subject, self.folder
        cflags, option = KINDS[subject.kind]
        driver, source = subject.driver, SOURCES / f"features.{subject.language}"
        (folder / "main.c").write_text(MAIN)
        self._call(driver, "-xc", "-c", cflags, "main.c")
        self._call(driver, "-O1", "-c", cflags, source)
        is_library = subject.kind == "shared"
        inputs = ["features.o"] if is_library else ["main.o", "features.o"]
        shown = self._call(
            driver, "-###", "-fno-use-linker-plugin", option, *inputs, "-o", self.path
        )
        words = next(shlex.split(line)[1:] for line in shown.splitlines() if "collect2 " in line)
        if subject.kind == "static" and "-dynamic-linker" in words:  # musl-gcc always gives it.
            at = words.index("-dynamic-linker")
            del words[at : at + 2]
        self._call(subject.program, *words)
        if is_library:
            self._call(driver, "main.o", "-L.", "-lwork", "-o", "app")
        return words

    def _call(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def observe(self, data):
        return audit_output(self.plan, data).observations()

    def verdict(self, data):
        seen = self.observe(data)
        return decide(seen.findings, seen.reasons)

    def run(self, data):
        self.path.write_bytes(data)
        if self.subject.library == "newlib":
            return firmware.run_firmware(self.folder, self.subject.kind) or (15,)
        command, environment = [*self.subject.emulator, "./app"], {"LD_LIBRARY_PATH": "."}
        if self.subject.library == "none" and self.subject.kind != "static":
            launch = Launch(self.folder.resolve(), "app", environment)
            trace = emulate(launch, start=under_model_loader)
            return trace.ending.value, trace.stdout, trace.stderr
        try:
            done = subprocess.run(
                command,
                cwd=self.folder,
                env=environment | {"PATH": os.environ["PATH"]},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return type(error).__name__
        return done.returncode, done.stdout, done.stderr

    def draw(self, count, seed):
        """Bits. A small table is as likely as a large section, and headers are more so."""
        draw, starts = random.Random(f"{self.subject} {seed}"), [*self.regions, len(self.data)]
        spans = [range(8 * start, 8 * end) for start, end in pairwise(starts)]
        weights = [8, *(min(len(span) / 512, 2) + 0.5 for span in spans[1:])]
        bits = set()
        while len(bits) < count:
            bits.update(map(draw.choice, draw.choices(spans, weights, k=count - len(bits))))
        return bits

    def false_passes(self, bits, tally):
        """Each change that passes, though the program then behaves otherwise."""
        for bit in sorted(bits):
            data = bytearray(self.data)
            data[bit // 8] ^= 1 << bit % 8
            verdict = self.verdict(bytes(data))
            tally[verdict.value] += 1
            if verdict is Verdict.PASS and (ran := self.run(data)) != self.right:
                starts = list(self.regions)
                start = starts[bisect_right(starts, bit // 8) - 1]
                place = f"{self.regions[start]}{bit // 8 - start:+#x}"
                yield f"{self.subject}: bit {bit % 8} of {place}: {str(ran)[:100]}"


def _regions(data):
    """The file in parts, by the offset at which each starts."""
    file = read_elf("the output", data)
    sections = [s for s in file.sections[1:] if s.size and s.type != SHT.NOBITS]
    regions = {s.offset + s.size: f"the end of {s.name}" for s in sections}
    regions |= {s.offset: s.name for s in sections}
    regions |= {0: "the headers", file.header.shoff: "the section headers"}
    return dict(sorted(item for item in regions.items() if item[0] < len(data)))


if __name__ == "__main__":
    count, *wanted = sys.argv[1:]
    total = Counter()
    for subject in (subject for subject in SUBJECTS if set(wanted) <= set(subject)):
        with TemporaryDirectory() as scratch:
            trial = Trial(subject, Path(scratch))
            if trial.verdict(trial.data) is not Verdict.PASS:
                seen = trial.observe(trial.data)
                print(f"{subject}: no pass as it is: {[*seen.findings, *seen.reasons]}")
                continue
            for line in trial.false_passes(trial.draw(int(count), 0), total):
                total["false"] += 1
                print(line, flush=True)
    print(dict(total))
