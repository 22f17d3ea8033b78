"""Secure gateway veneers, for the security extension of Armv8-M (rule link.secure-gateways).

Non-secure code may enter secure code only at an `SG` instruction, in a region that is set aside for
those. The compiler marks an entry function `f` with a second name, `__acle_se_f`. The linker
writes `SG; B.W __acle_se_f` into the section `.gnu.sgstubs`, and moves the name `f` there.

The model gives each veneer a small object of its own, which is then linked like any other.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from linkmodel.arch.arm import ARCH, THUMB, R
from linkmodel.arch.arm.attributes import has_secure_state, stated_by
from linkmodel.formats.elf.abi import SHF, SHN, SHT, STB, STT, STV
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.formats.elf.records import Relocation
from linkmodel.formats.elf.small_object import small_object
from linkmodel.formats.errors import UnsupportedFormat
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.inputs.objects import read_object
from linkmodel.link.options.command import Command, Output
from linkmodel.link.plan import Plan
from linkmodel.link.resolve.comdat import discard_duplicate_groups
from linkmodel.link.resolve.extraction.collect import Collected
from linkmodel.link.resolve.precedence import resolve
from linkmodel.link.symbols import Definition, ResolvedSymbol
from linkmodel.link.variance.dialect import Dialect

PREFIX, SECTION = "__acle_se_", ".gnu.sgstubs"
_VENEER = bytes.fromhex("7f e9 7f e9  ff f7 fe bf")  # sg; b.w
_BRANCH_OFFSET = 4


class SecureGateways:
    """The planner calls the public methods in the order in which they are defined."""

    def __init__(self, command: Command, files: Collected, dialect: Dialect) -> None:
        self._command, self._dialect, self._objects = command, dialect, files.objects
        self._errors: list[LinkError] = []
        self._entries: list[str] = []
        """The names of the entry functions, with or without a veneer."""
        self._veneers: dict[str, ElfFile] = {}
        discarded = files.discarded or discard_duplicate_groups(files.objects, dialect)
        symbols, _ = resolve(command, files.by_precedence or files.objects, discarded, dialect)
        marked = [name.removeprefix(PREFIX) for name in symbols if name.startswith(PREFIX)]
        is_final = command.output is not Output.RELOCATABLE
        if marked and command.secure_gateways and not is_final:
            raise UnsupportedFormat("--cmse-implib together with -r")
        if marked and is_final and (command.secure_gateways or self._is_always_on()):
            if any(file.is_ir for file in files.objects):
                raise UnsupportedFormat("secure entry functions in a link with LTO")
            self._check_architecture(marked[0])
            for name in marked:
                self._add_entry(name, symbols)

    def _is_always_on(self) -> bool:
        return self._dialect("secure-gateways") == "always"

    def _check_architecture(self, name: str) -> None:
        if not (answer := has_secure_state(stated_by(self._objects))):
            error = _error(f"{name} is a secure entry function, but no object is for Armv8-M")
            self._errors.append(error.permitted() if answer is None else error)

    def _add_entry(self, name: str, symbols: Mapping[str, ResolvedSymbol]) -> None:
        for key in (PREFIX + name, name):
            if key not in symbols or not _is_thumb_function(symbols[key].definition):
                why = f"{key} must be a global or weak Thumb function"
                self._errors.append(_error(f"{name} is marked as a secure entry, so {why}"))
                return
        self._entries.append(name)
        own, marker = symbols[name].definition, symbols[PREFIX + name].definition
        if own.section is not marker.section or not own.size:  # GNU ld refuses both.
            why = f"has no size, or is not in the section of {PREFIX}{name}"
            self._errors.append(_error(f"the secure entry function {name} {why}").permitted())
        # If the two names differ in their addresses, the function has an `SG` of its own.
        if (own.section, own.value) == (marker.section, marker.value):
            flags = next(file.header.flags for file in self._objects if file.name == own.file)
            self._veneers[name] = _veneer_object(name, flags)

    @property
    def file_names(self) -> frozenset[str]:
        return frozenset(file.name for file in self._veneers.values())

    def add_veneers(self, files: Collected) -> Collected:
        return files._replace(objects=(*files.objects, *self._veneers.values()))

    def move_names(self, symbols: dict[str, ResolvedSymbol], objects: Sequence[ElfFile]) -> None:
        """A script may have replaced the veneers' objects, so they are found by their names."""
        by_name = {file.name: file for file in objects}
        for name, veneer in self._veneers.items():
            section = by_name[veneer.name].sections[1]
            moved = replace(
                symbols[name].definition,
                file=veneer.name,
                section=section,
                value=THUMB,
                size=section.size,
            )
            symbols[name] = symbols[name].but(definition=moved)

    def shortcuts(self) -> dict[str, str]:
        """Maps `f` to `__acle_se_f`, if references from secure code bypass the veneer."""
        used = {
            file.symbols[site.symbol].name
            for file in self._objects
            for section in file.sections
            for site in section.relocations
            if site.symbol < len(file.symbols)
        }
        if used.isdisjoint(self._entries) or self._dialect("secure-entry-use") == "veneer":
            return {}
        return {name: PREFIX + name for name in self._entries}

    def roots(self, symbols: Mapping[str, ResolvedSymbol]) -> list[ResolvedSymbol]:
        """Non-secure code calls the entry functions, so `--gc-sections` must keep them."""
        return [symbols[key] for name in self._entries for key in (name, PREFIX + name)]

    def check(self, plan: Plan) -> Iterator[LinkError]:
        command = self._command
        yield from self._errors
        start = dict(command.section_starts).get(SECTION)
        is_scripted = any(output.name == SECTION for output in plan.script.source.outputs)
        if self._veneers and start is None and not is_scripted:
            yield _error(f"no option or script gives an address to {SECTION}").permitted()
        libraries = command.requested("in-implib")
        if plan.arch.machine != ARCH.machine:
            yield _error(
                "an option for import libraries is given in a link not for Arm"
            ).permitted()
        elif not command.secure_gateways and command.has("in-implib", "out-implib"):
            yield _error("an import library is named without --cmse-implib").permitted()
        elif len(libraries) > 1:
            yield _error("--in-implib is given more than once").permitted()
        if libraries and command.secure_gateways:
            yield from self._check_import_library(libraries[-1], start)

    def _check_import_library(self, path: str, start: int | None) -> Iterator[LinkError]:
        symbols = imported_gateways(self._command, path)
        for symbol in symbols:
            is_function = symbol.type == STT.FUNC and symbol.value & THUMB
            if not (is_function and symbol.shndx == SHN.ABS and symbol.bind != STB.LOCAL):
                yield _error(f"{symbol.name} in {path} is no absolute, global Thumb function")
        kept = [symbol.value & ~THUMB for symbol in symbols if symbol.name in self._veneers]
        if kept and start is not None and min(kept) != start:
            error = _error(f"{SECTION} starts at {start:#x}, and {path} has it at {min(kept):#x}")
            yield error if min(kept) < start else error.permitted()
        elif len(kept) < len(symbols) or any(s.size != len(_VENEER) for s in symbols):
            yield _error(f"{path} has a symbol that is no veneer of this link").permitted()


def imported_gateways(command: Command, path: str) -> list[Symbol]:
    """The symbols of an import library, which are the gateways of one release."""
    symbols = read_object(path, command.file(path)).symbols[1:]
    return [symbol for symbol in symbols if symbol.type not in (STT.SECTION, STT.FILE)]


def _veneer_object(name: str, flags: int) -> ElfFile:
    branch = ARCH.relocation_format.pack(Relocation(_BRANCH_OFFSET, R.THM_JUMP24, 1, 0))
    parts = [
        (SECTION, SHT.PROGBITS, SHF.ALLOC | SHF.EXECINSTR, len(_VENEER), _VENEER),
        (f".rel{SECTION}", SHT.REL, 0, ARCH.word_size, branch),
    ]
    target = Symbol(PREFIX + name, 0, 0, STB.WEAK, STT.NOTYPE, STV.DEFAULT, SHN.UNDEF)
    data = small_object(ARCH.elf, ARCH.machine, flags, parts, [target])
    return read_object(f"<secure gateway of {name}>", data)


def _is_thumb_function(definition: Definition) -> bool:
    return bool(definition.section and definition.type == STT.FUNC and definition.value & THUMB)


def _error(message: str) -> LinkError:
    return LinkError(ErrorKind.BAD_INPUT, "link.secure-gateways", message)
