"""Where the compiler's part in one link can be found."""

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
    """How the paths start of the files that the link itself was made to leave."""
    linker: Linker | None = None
    """To repeat the link with. None if it is not to be called."""
    was_refused: bool = False
    has_control: bool = False
    """A control link has shown that the linker and the compiler work together."""
    repeat: "Repeat | None" = None
    """Once the link has been repeated."""

    @property
    def watches_gcc(self) -> bool:
        return bool(self.prefix) and os.path.exists(self.prefix + WRAPPER)

    @property
    def gcc_has_run(self) -> bool:
        return bool(self.prefix) and os.path.exists(self.prefix + RESOLUTIONS)
