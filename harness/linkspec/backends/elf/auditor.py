"""ELF, as the judge of a single link sees it."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from linkmodel.arch import ARCHES, arch_for, arch_named
from linkmodel.arch.read import unknown_cpu
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import ELF_MAGIC, STT
from linkmodel.formats.elf.elf_class import read_header
from linkmodel.formats.elf.records import Header
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import InvalidInput, LinkFailed, Unsupported
from linkmodel.link.inputs.archive import InputArchive
from linkmodel.link.inputs.library import Library
from linkmodel.link.inputs.search import Inputs
from linkmodel.link.options.command import Command
from linkmodel.link.plan import Plan
from linkmodel.link.planner import scrutinised
from linkspec.backends.auditor import Auditor
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.replay import copy_link
from linkspec.backends.elf.unknowns import (
    audit_despite_unknowns,
    audit_without_plan,
    could_explain,
    excuses_for_refusal,
    is_fatal,
    settled,
    unknowns,
)
from linkspec.toolchain.host import HOST_ARCH
from linkspec.toolchain.temporaries import DRIVERS_OBJECT

_OTHER_FAMILIES = "ppc|mip|sparc|s390|loongarch|hexagon|m68k|msp430|avr|amdgpu|alpha|hppa|ia64"
"""What the names of the emulations for CPUs that the model lacks have in them."""

AUDITOR: Auditor[Plan, Audit] = Auditor(
    audit_despite_unknowns,
    audit_without_plan,
    unknowns,
    could_explain,
    excuses_for_refusal,
    copy_link,
    scrutinise=scrutinised,
    settled=settled,
    is_fatal=is_fatal,
)


def arch_of_link(command: Command) -> Arch:
    """That of `-m`, or else of the first file that is for any CPU, as it is to a linker.

    Another CPU's inputs, or another format's, must not be taken for damaged ones."""
    if command.emulation:
        if arch := arch_named(command.emulation):
            return arch
        cpus = {name: unknown_cpu(data) for name, data in _named_files(command)}
        known = [name for name, cpu in cpus.items() if cpu is None]
        if known and re.search(_OTHER_FAMILIES, command.emulation):
            raise InvalidInput(f"{known[0]} is not for the CPU of -m {command.emulation}")
        raise Unsupported(f"links for {next(filter(None, cpus.values()), command.emulation)}")
    with suppress(LinkFailed, FormatError):
        for header in _headers(command):
            if arch := arch_for(header):
                return arch
    return ARCHES.get(HOST_ARCH) or next(iter(ARCHES.values()))


def emulation_for_data(command: Command, output: Callable[[], bytes | None]) -> str | None:
    """If all the inputs are plain data, the CPU is the linker's own, which its output shows."""
    files = [given for given in command.inputs if not given.is_script]
    if command.emulation or not files or not all(given.is_binary for given in files):
        return None
    with suppress(FormatError):
        if arch := arch_for(read_header("", output() or b"")):
            return arch.emulation
    return None


def _named_files(command: Command) -> Iterator[tuple[str, bytes]]:
    """The ELF files that the command line names."""
    for given in command.inputs:
        data = None if given.is_library else command.find(given.name)
        if data and data.startswith(ELF_MAGIC):
            yield given.name, data


def _headers(command: Command) -> Iterator[Header]:
    """The files that are named come first, as they can be read though a library is missing."""
    yield from (read_header(name, data) for name, data in _named_files(command))
    for file, _ in Inputs(command).found:
        if isinstance(file, InputArchive):
            members = (m for m in file.archive.members if m.data.startswith(ELF_MAGIC))
            yield from (read_header(member.name, member.data) for member in members)
        else:
            yield file.image.header if isinstance(file, Library) else file.header


def temporary_names(plan: Plan) -> dict[str, str]:
    """A driver's temporary object has a random name, so it goes by its source's."""
    members = {member.file for member in plan.members}
    return {
        file.name: f"<{os.path.basename(symbol.name)}>"
        for file in plan.objects
        if DRIVERS_OBJECT.fullmatch(file.name) and file not in members
        for symbol in file.symbols[1:2]
        if symbol.type == STT.FILE
    }
