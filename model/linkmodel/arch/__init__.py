"""The CPUs that the model knows. Each is a package here, named for it, that defines `ARCH`."""

from importlib import import_module
from pkgutil import iter_modules

from linkmodel.arch.table import Arch

ARCHES: dict[str, Arch] = {
    found.name: import_module(f"{__name__}.{found.name}").ARCH
    for found in iter_modules(__path__)
    if found.ispkg
}
BY_MACHINE: dict[int, Arch] = {arch.machine: arch for arch in ARCHES.values()}
