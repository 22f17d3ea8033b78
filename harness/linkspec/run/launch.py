"""What to run, and within which limits. Every way of running starts from the same record."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Launch:
    folder: Path
    """The working directory, with no symbolic link in its path."""
    program: str
    env: Mapping[str, str]
    """The whole environment."""

    @property
    def path(self) -> Path:
        return self.folder / self.program

    @property
    def argv(self) -> tuple[str, ...]:
        return (f"./{self.program}",)


@dataclass(frozen=True)
class RunLimits:
    cpu_seconds: int = 2
    """CPU time, so that a busy host does not make a sound program look hung."""
    sleep_seconds: int = 3
    output: int = 1 << 20
    memory: int = 512 << 20
    """Only the pages that are used count, so a large `.bss` costs nothing by itself."""
    address_space: int = 32 << 30
    mappings: int = 300
    """Unicorn becomes very slow with many mappings."""

    @property
    def too_long(self) -> str:
        return f"did not end within {self.cpu_seconds} s of CPU time"

    @property
    def too_loud(self) -> str:
        return f"wrote more than {self.output >> 10} KiB of output"

    @property
    def too_large(self) -> str:
        return f"used more than {self.memory >> 20} MiB of memory"


LIMITS = RunLimits()
