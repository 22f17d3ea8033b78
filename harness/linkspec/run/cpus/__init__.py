"""The CPUs whose programs can be run. Each is a module here, named for it, that defines `CPU`.

A module whose name starts with an underscore holds what several have in common.
"""

from importlib import import_module
from pkgutil import iter_modules

from linkspec.run.cpu import RuntimeCpu

_FOUND: list[RuntimeCpu] = [
    import_module(f"{__name__}.{found.name}").CPU
    for found in iter_modules(__path__)
    if not found.name.startswith("_")
]
CPUS: dict[int, RuntimeCpu] = {cpu.arch.machine: cpu for cpu in _FOUND}
"""By ELF machine number."""
