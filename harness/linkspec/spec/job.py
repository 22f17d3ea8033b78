"""One case with one linker, by name."""

from typing import NamedTuple

from linkspec.spec.discover import SpecFile


class Job(NamedTuple):
    spec: SpecFile
    linker: str
    format: str = "elf"
    cpu: str | None = None
    """For Mach-O and PE. ELF's is the run's."""
