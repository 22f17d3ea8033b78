"""Makes GNU ld faulty from outside: it gets an option that nobody gave, or misses one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from linkmodel.link.errors import LinkFailed
from linkmodel.link.options.parse import parse_command
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.process import Finished

GNU_LD = "ld.bfd"


class Tampering(NamedTuple):
    adds: str = ""
    """It goes last, where it overrides the others."""
    drops: str = ""
    """Each spelling without its dashes, such as `soname h`. `z:now` is `-z now`."""

    def apply(self, arguments: Sequence[str], folder: Path) -> list[str]:
        words = list(arguments)
        try:
            options = parse_command(words, folder).options if self.drops else ()
        except LinkFailed:
            options = ()
        for option in (list(option) for option in options if _name(option) in self.drops.split()):
            # One that came from a response file is not among the words, and stays.
            for at in [n for n in range(len(words)) if words[n : n + len(option)] == option][:1]:
                del words[at : at + len(option)]
        return [*words, *self.adds.split()]


def _name(option: Sequence[str]) -> str:
    name = f"z:{option[1]}" if option[0] == "-z" else option[0].lstrip("-")
    return name.partition("=")[0]


@dataclass(frozen=True)
class WrappedLinker(Linker):
    real: Linker = field(kw_only=True)
    tampering: Tampering = field(kw_only=True)

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        return self.real.link(self.tampering.apply(arguments, folder), folder)
