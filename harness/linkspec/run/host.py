"""What the host has for a CPU: whether it is one, and where that CPU's system libraries are."""

import platform
import shutil
import subprocess
from functools import cache
from pathlib import Path

from linkmodel.arch.table import Arch
from linkmodel.load.module import TOP
from linkspec.run.cpu import RuntimeCpu


def is_host(cpu: RuntimeCpu) -> bool:
    return (platform.system(), platform.machine()) == ("Linux", cpu.linux.platform)


def system_root(cpu: RuntimeCpu) -> Path:
    """The folder that stands for `/`. As under qemu-user, what it lacks is the host's own."""
    return TOP if is_host(cpu) else _cross_root(cpu.arch)


@cache
def _cross_root(arch: Arch) -> Path:
    """A loader works only with its own libc, and looks in the multiarch folder first."""
    if Path("/lib", arch.multiarch, "libc.so.6").exists():
        return TOP
    usual = Path("/usr", arch.triple)
    if (usual / arch.interpreter.lstrip("/")).exists():
        return usual
    if compiler := shutil.which(f"{arch.triple}-gcc"):
        said = subprocess.run([compiler, "-print-sysroot"], capture_output=True, text=True).stdout
        return (TOP / said.strip()).resolve()
    return TOP
