"""Where to find what the compiler was told and what it generated during one LTO link."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from linkspec.toolchain.linker import Linker
from linkspec.toolchain.lto.gcc_wrapper import RESOLUTIONS, WRAPPER

if TYPE_CHECKING:
    from linkspec.backends.elf.lto.repeat import Repeat


@dataclass
class LtoCapture:
    prefix: str = ""
    """The common start of the paths of the files that were saved during the link."""
    linker: Linker | None = None
    """The linker to repeat the link with. None if it must not be called."""
    was_refused: bool = False
    has_control: bool = False
    """A control link has shown that the linker and the compiler work together."""
    repeat: "Repeat | None" = None
    """The result of repeating the link, once that has been done."""

    @property
    def watches_gcc(self) -> bool:
        return bool(self.prefix) and os.path.exists(self.prefix + WRAPPER)

    @property
    def gcc_has_run(self) -> bool:
        return bool(self.prefix) and os.path.exists(self.prefix + RESOLUTIONS)
