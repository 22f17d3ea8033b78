"""Whether a linker's output may be started at all.

A linker under test can write anything. Linux would hand a script to a shell, and a symbolic link
could name any program on the host, so only a regular ELF file gets as far as being run.
"""

import os
import stat

from linkmodel.arch import arch_for
from linkmodel.arch.read import read_image
from linkmodel.formats.elf.image import Image
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkspec.run.cpus import CPUS
from linkspec.run.emulator.files import LARGEST_FILE
from linkspec.run.launch import Launch
from linkspec.run.trace import Ending


def read_program(launch: Launch) -> Image | Ending:
    """The program, or else how every attempt to run it ends."""
    try:
        status = os.lstat(launch.path)
        if not stat.S_ISREG(status.st_mode):
            return Ending("refused", f"{launch.program} is not a regular file")
        if status.st_size > LARGEST_FILE:
            return Ending("abstained", f"it is larger than {LARGEST_FILE >> 20} MiB")
        image = read_image(launch.program, launch.path.read_bytes())
    except OSError as error:
        return Ending("refused", f"{launch.program}: {error.strerror}")
    except UnsupportedFormat as error:
        return Ending("abstained", str(error))
    except FormatError as error:
        return Ending("refused", str(error))
    if arch_for(image.header) is None or image.header.machine not in CPUS:
        return Ending("refused", f"{launch.program} is for an unknown CPU")
    return image
