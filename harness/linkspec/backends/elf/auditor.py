"""The `Auditor` for ELF, and the choice of the CPU that a captured link is for."""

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
from linkmodel.link.errors import LinkFailed, Unsupported, bad_input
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

_OTHER_FAMILIES = "ppc|mip|sparc|s390|loongarch|hexagon|m68k|msp430|avr|amdgpu|alpha|hppa|ia64|mcu"
"""Matches the names of the `-m` emulations for CPUs that the model does not support."""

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
    """Choose the CPU as a linker does: from `-m`, or else from the first ELF input.

    Inputs for an unsupported CPU or format raise Unsupported, so that they are not reported as
    damaged."""
    if command.emulation:
        if arch := arch_named(command.emulation):
            return arch
        cpus = {name: unknown_cpu(data) for name, data in _named_files(command)}
        data_files = {given.name for given in command.inputs if given.is_binary}
        known = [name for name, cpu in cpus.items() if cpu is None and name not in data_files]
        may_go_on = command.unknown or command.ignores_errors or command.ignores_mismatch
        if known and re.search(_OTHER_FAMILIES, command.emulation) and not may_go_on:
            raise LinkFailed(bad_input(f"{known[0]} is not for the CPU of -m {command.emulation}"))
        raise Unsupported(f"links for {next(filter(None, cpus.values()), command.emulation)}")
    with suppress(LinkFailed, FormatError):
        for header in _headers(command):
            if arch := arch_for(header):
                return arch
    return ARCHES.get(HOST_ARCH) or next(iter(ARCHES.values()))


def emulation_for_data(command: Command, output: Callable[[], bytes | None]) -> str | None:
    """Return the emulation for a link whose inputs are all raw data (`-b binary`).

    Such a link is for the linker's default CPU, which only its output shows."""
    files = [given for given in command.inputs if not given.is_script]
    if command.emulation or not files or not all(given.is_binary for given in files):
        return None
    with suppress(FormatError):
        if arch := arch_for(read_header("", output() or b"")):
            return arch.emulation
    return None


def _named_files(command: Command) -> Iterator[tuple[str, bytes]]:
    """Yield the name and contents of each ELF file that the command line names by its path."""
    for given in command.inputs:
        data = None if given.is_library else command.find(given.name)
        if data and data.startswith(ELF_MAGIC):
            yield given.name, data


def _headers(command: Command) -> Iterator[Header]:
    """Yield the ELF header of each input.

    Files that are named by path come first, because they can be read even if a library is
    missing."""
    yield from (read_header(name, data) for name, data in _named_files(command))
    for file, _ in Inputs(command).found:
        if isinstance(file, InputArchive):
            members = (m for m in file.archive.members if m.data.startswith(ELF_MAGIC))
            yield from (read_header(member.name, member.data) for member in members)
        else:
            yield file.image.header if isinstance(file, Library) else file.header


def temporary_names(plan: Plan) -> dict[str, str]:
    """Map the random name of each of a compiler driver's temporary objects to its source's name."""
    members = {member.file for member in plan.members}
    return {
        file.name: f"<{os.path.basename(symbol.name)}>"
        for file in plan.objects
        if DRIVERS_OBJECT.fullmatch(file.name) and file not in members
        for symbol in file.symbols[1:2]
        if symbol.type == STT.FILE
    }
