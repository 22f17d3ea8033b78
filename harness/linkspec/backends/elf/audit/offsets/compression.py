"""Checks that the output's sections are compressed as the options ask, and can be decompressed.

Their contents are checked along with those of the other sections that are not loaded.
"""

import zlib
from fnmatch import fnmatchcase

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.elf.compressed import METHODS, inflate, method_of
from linkmodel.formats.elf.file import Section
from linkmodel.formats.errors import FormatError, UnsupportedFormat
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.offsets.hosts import Hosts
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "structure.options"
_SAMPLE, _HEADERS = 1 << 16, 64
_NEED_HEADER = ("zlib-gabi", "zstd")
"""The methods that certainly ask for SHF_COMPRESSED. Plain `zlib` once meant `zlib-gnu`."""


def check_compression(plan: Plan, hosts: Hosts) -> Faults:
    elf = plan.arch.elf
    for packed, plain in zip(hosts.file.sections, hosts.plain, strict=True):
        if plain is None:
            try:
                inflate(elf, packed.name, packed.data)
            except UnsupportedFormat:
                continue
            except FormatError as error:
                yield Fault("table.unloaded", "stream", str(error))
        elif asked := _asked_for(plan.command, plain):
            method, option = asked
            found = method_of(elf, packed.data) if packed.flags & SHF.COMPRESSED else None
            if plain is packed:
                if method != "none" and _would_shrink(plain):
                    message = f"{packed.name} is not compressed, despite {option}"
                    yield Fault(_RULE, "uncompressed", message)
            elif method == "none":
                yield Fault(_RULE, "compression", f"{packed.name} is compressed, despite {option}")
            elif method in METHODS and found not in (None, METHODS[method]):
                message = f"{packed.name} has ch_type {found}, despite {option}"
                yield Fault(_RULE, "compression", message)
            elif found is None and method in _NEED_HEADER and not _is_input_name(plan, packed):
                message = f"{packed.name} is compressed as for zlib-gnu, despite {option}"
                yield Fault(_RULE, "compression", message)


def _is_input_name(plan: Plan, section: Section) -> bool:
    """A linker that does not know `.zdebug` sections copies those of its inputs."""
    return any(each.name == section.name for each in plan.live)


def _asked_for(command: Command, section: Section) -> tuple[str, str] | None:
    """The compression method that the command asks for a section, and the option that asks."""
    if section.is_loaded:
        return None
    for value in reversed(command.requested("compress-sections")):
        pattern, _, method = value.partition("=")
        if fnmatchcase(section.name, pattern):
            return method.partition(":")[0], f"--compress-sections={value}"
    if command.compress_debug and section.name.startswith(".debug_"):
        return command.compress_debug, f"--compress-debug-sections={command.compress_debug}"
    return None


def _would_shrink(section: Section) -> bool:
    """Whether compression would clearly pay. If not, a linker may leave the section as it is."""
    sample = section.data[:_SAMPLE]
    return len(zlib.compress(sample, 1)) + _HEADERS < len(sample) // 2
