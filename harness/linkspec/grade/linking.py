"""Making a case's links with one linker, and taking each output as the kernel would."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from linkmodel.arch import ARCHES
from linkmodel.arch.read import read_image
from linkmodel.arch.table import Arch
from linkmodel.formats.elf.abi import ELF_MAGIC, ET
from linkmodel.formats.elf.elf_class import read_header, with_header
from linkmodel.formats.elf.records import align_up
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.audit.segments.header import OUTPUT
from linkspec.grade.exercise import TABLE_FACTS, Exercise, lay_files
from linkspec.grade.startup import link_with_startup
from linkspec.results import Finding, Harm
from linkspec.toolchain.linker import Linker
from linkspec.toolchain.links import Link, make_links
from linkspec.toolchain.process import Finished
from linkspec.toolchain.steps import Step, make_archive

_EI_CLASS, _EI_DATA = 4, 5


class Linked(NamedTuple):
    links: dict[str, Link]
    findings: list[Finding]
    """What was wrong before the outputs could be audited."""
    written: dict[str, bytes]
    """The linker's own outputs, as it wrote them."""


@dataclass(frozen=True, kw_only=True)
class _Caller(Linker):
    """It calls `inner` only for the outputs that the case does not give."""

    inner: Linker
    exercise: Exercise
    finisher: Linker | None
    findings: list[Finding] = field(default_factory=list)

    def link(self, arguments: Sequence[str], folder: Path) -> Finished:
        output = arguments[1]
        if output in self.exercise.given:
            (folder / output).write_bytes(self.exercise.files[output])
            return Finished(0, None, b"", b"")
        if self.finisher is None:
            return self.inner.link(arguments, folder)
        return link_with_startup(self.exercise, self.inner, self.finisher, folder, self.findings)


def link_exercise(
    exercise: Exercise, linker: Linker, folder: Path, finisher: Linker | None = None
) -> Linked:
    """`finisher` adds gcc's start-up code. Without one, `linker` is given that code itself."""

    def archive(step: Step, folder: Path) -> None:
        if step.output not in exercise.files:
            make_archive(step, folder)

    lay_files(exercise.files, folder)
    for parent in {os.path.dirname(step.output) for step in exercise.build.steps} - {""}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    caller = _Caller(linker.name, (), inner=linker, exercise=exercise, finisher=finisher)
    links = make_links(replace(exercise.build, folder=folder), caller, archive)
    outputs = {name: link.output for name, link in links.items() if link.output is not None}
    for name, data in outputs.items():
        if data.startswith(ELF_MAGIC):
            output = _readable(data, ARCHES[exercise.build.cpu], caller.findings)
            if exercise.ignored.issuperset(TABLE_FACTS.values()):
                output = _without_tables(output)
            (folder / name).write_bytes(output)
            links[name] = replace(links[name], output=output)
    written = {name: data for name, data in outputs.items() if name not in exercise.given}
    return Linked(links, caller.findings, written)


def _readable(data: bytes, arch: Arch, findings: list[Finding]) -> bytes:
    """Mend what makes tools refuse a program that Linux runs, and record it as a fault of form.

    The kernel goes by e_machine, not by the class and byte order, and it reads the rest of the
    file's last page as zeros."""
    if (refusal := _why_unreadable(data)) is None:
        return data
    ident = bytes([arch.word_size // 4, 1])
    named = data[:_EI_CLASS] + ident + data[_EI_DATA + 1 :]
    if _why_unreadable(named) is None and read_header(OUTPUT, named).type == ET.EXEC:
        found, wanted = (each.hex(" ") for each in (data[_EI_CLASS : _EI_DATA + 1], ident))
        message = f"e_ident[EI_CLASS] and e_ident[EI_DATA] are {found}, not {wanted}"
        findings.append(Finding("structure.header", message, kind="ident", harm=Harm.FORM))
        return named
    padded = data.ljust(align_up(len(data), arch.page_size), b"\0")
    # The kernel reads the program headers from the file itself, so those must all be there.
    if _why_unreadable(padded) is None and _end_of_headers(padded) <= len(data):
        details = (f"its p_offset and p_filesz go beyond the file's {len(data):#x} bytes",)
        findings.append(Finding("structure.segments", refusal, details, kind="end", harm=Harm.FORM))
        return padded
    return data


def _why_unreadable(data: bytes) -> str | None:
    try:
        read_image(OUTPUT, data)
    except FormatError as error:
        return str(error)
    return None


def _end_of_headers(data: bytes) -> int:
    header = read_header(OUTPUT, data)
    return header.phoff + header.phnum * header.phentsize


def _without_tables(data: bytes) -> bytes:
    """Drop the section headers, so that garbage in them costs no points."""
    try:
        is_object = read_header(OUTPUT, data).type == ET.REL
    except FormatError:
        return data
    return data if is_object else with_header(data, shoff=0, shnum=0, shstrndx=0)
