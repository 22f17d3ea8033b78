"""The CPUs whose programs can be run. Each is a module here, named for it, that defines `CPU`.

A module whose name starts with an underscore holds what several have in common.
"""

from importlib import import_module
from pkgutil import iter_modules

from linkmodel.arch import arch_for
from linkmodel.formats.elf.image import Image
from linkmodel.formats.elf.machines import cpu_name
from linkmodel.formats.errors import FormatError
from linkspec.run.cpu import RuntimeCpu

_FOUND: list[RuntimeCpu] = [
    import_module(f"{__name__}.{found.name}").CPU
    for found in iter_modules(__path__)
    if not found.name.startswith("_")
]
CPUS: dict[str, RuntimeCpu] = {cpu.arch.name: cpu for cpu in _FOUND}


def cpu_for(image: Image) -> RuntimeCpu:
    """Raises FormatError for a CPU whose programs cannot be run."""
    arch = arch_for(image.header)
    if arch is None or arch.name not in CPUS:
        raise FormatError(f"{image.name} is for an unknown CPU, {cpu_name(image.data)}")
    return CPUS[arch.name]
