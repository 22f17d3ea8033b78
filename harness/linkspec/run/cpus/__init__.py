"""The CPUs whose programs can be run. Each is a module here, named for it, that defines `CPU`.

A module whose name starts with an underscore holds what several have in common.
"""

from importlib import import_module
from pkgutil import iter_modules

from linkmodel.arch import arch_for
from linkmodel.formats.elf.image import Image
from linkspec.run.cpu import RuntimeCpu

_FOUND: list[RuntimeCpu] = [
    import_module(f"{__name__}.{found.name}").CPU
    for found in iter_modules(__path__)
    if not found.name.startswith("_")
]
CPUS: dict[str, RuntimeCpu] = {cpu.arch.name: cpu for cpu in _FOUND}


def cpu_for(image: Image) -> RuntimeCpu:
    """Raises KeyError for a CPU whose programs cannot be run."""
    arch = arch_for(image.header)
    return CPUS[arch.name if arch else ""]
