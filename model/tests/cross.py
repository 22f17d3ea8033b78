"""The CPUs other than the first, each with Debian's cross tools and with qemu-user to run on."""

import shlex

import pytest

from linkmodel.arch import ARCHES

NAMES = ("i386", "aarch64", "arm", "riscv64")

# Each calls main, and exits with its value.
_START = {
    "i386": "call main@PLT; mov %eax, %ebx; mov $252, %eax; int $0x80",
    "aarch64": "bl main; mov x8, 94; svc 0",
    "arm": "bl main; mov r7, #248; svc 0",
    "riscv64": "call main; li a7, 94; ecall",
}


def tools(name):
    return pytest.mark.needs(f"{ARCHES[name].triple}-gcc", f"qemu-{name}")


CPUS = [pytest.param(name, marks=tools(name)) for name in NAMES]


class Cross:
    """A workshop's tools for one CPU."""

    def __init__(self, shop, name):
        self.shop, self.name, self.arch = shop, name, ARCHES[name]

    def tool(self, command, **options):
        return self.shop.run(f"{self.arch.triple}-{command}", **options)

    def compile(self, sources, flags="-fno-pic"):
        self.shop.write(sources)
        self.tool(f"gcc -c -fno-stack-protector -Wa,--noexecstack {flags} {' '.join(sources)}")

    def start(self):
        self.compile({"start.s": f".globl _start\n_start: {_START[self.name]}\n"})

    def arguments(self, command):
        """Of the link that this `gcc` or `g++` command would make."""
        shown = self.tool(f"{command} -### -fno-use-linker-plugin").stderr
        return next(shlex.split(line)[1:] for line in shown.splitlines() if "collect2 " in line)

    def run(self, program="a.out", *options):
        qemu = [f"qemu-{self.name}", "-L", f"/usr/{self.arch.triple}", *options]
        path = f"LD_LIBRARY_PATH=.:/usr/{self.arch.triple}/lib"
        return self.shop.run([*qemu, "-E", path, f"./{program}"], check=False)

    def address(self, name, file="a.out"):
        return next(symbol.value for symbol in self.shop.elf(file).symbols if symbol.name == name)
