"""The symbol table as it grows during extraction, and the rules that all strategies share.

`add` enters an object's symbols, and `calls_for` is the rule for extracting a member.
"""

from collections.abc import Iterator, Sequence

from linkmodel.formats.elf.abi import STB, STT, STV
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.link.errors import LinkError, Unknown
from linkmodel.link.inputs.archive import InputArchive, LazyMember, keys_defined_by
from linkmodel.link.inputs.library import Library, Mention
from linkmodel.link.inputs.objects import global_symbols, referenced_key
from linkmodel.link.inputs.search import Found
from linkmodel.link.options.command import Command
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.plan import Member
from linkmodel.link.resolve.rank import Rank, symbol_rank
from linkmodel.link.variance.dialect import Dialect

Definer = ElfFile | LazyMember | Library
"""A file that defines a name. A member under --whole-archive counts as an object."""

_WEAK, _DEFAULT = STB.WEAK.value, STV.DEFAULT.value


class SymbolTable:
    def __init__(self, command: Command, inputs: Sequence[Found], dialect: Dialect) -> None:
        self.command, self.inputs, self.dialect = command, inputs, dialect
        self.objects: list[ElfFile] = []
        self.extracted: dict[LazyMember, Member] = {}
        self.mentions: list[Mention] = []
        self.errors: list[LinkError | Unknown] = []
        self.defined: dict[str, tuple[Symbol, Definer]] = {}  # The best definition so far.
        self.wanted: dict[str, str] = {}  # Each strongly referenced name, and who first asked.
        self.wanted_by_objects: set[str] = set()
        self.wanted_by_ir: set[str] = set()
        self.weak_references: set[str] = set()
        self.hidden: set[str] = set()  # Names that no shared library may define.

        self.position: dict[str, int] = {}  # Of each file and member on the command line.
        self.members: dict[str, list[LazyMember]] = {}  # The members that define each name.
        self.libraries = [file for file, _ in inputs if isinstance(file, Library)]
        for file in dict.fromkeys(found.file for found in inputs):
            for part in file.members if isinstance(file, InputArchive) else [file]:
                self.position.setdefault(part.name, len(self.position))
            if isinstance(file, InputArchive):
                for key, member in file.index:
                    self.members.setdefault(key, []).append(member)

        assignments = [parse_defsym(text) for text in command.defsym]
        self.assigned = {assignment.name for assignment in assignments}
        self.wanted |= {a.symbol: "--defsym" for a in assignments if a.symbol}
        self.wanted |= dict.fromkeys(command.undefined, "--undefined")
        self.wanted |= dict.fromkeys(command.require_defined, "--require-defined")
        if command.entry_name:
            self.wanted[command.entry_name] = "the entry point"

    def add(self, file: ElfFile, definer: Definer) -> list[str]:
        """Enters an object's symbols, and returns the names that may now extract a member."""
        self.objects.append(file)
        references, wanted = [], self.wanted_by_ir if file.is_ir else self.wanted_by_objects
        for symbol in global_symbols(file):
            if symbol.shndx:
                for key in keys_defined_by(symbol.name):
                    best = self.defined.get(key)
                    if best is None or symbol_rank(symbol) > symbol_rank(best[0]):
                        self.defined[key] = symbol, definer
                if not symbol.section_number and symbol.is_common:
                    references.append(symbol.name)
            elif symbol.bind == _WEAK:  # archive.weak-takes-nothing
                self.weak_references.add(symbol.name)
            else:
                for key in self._referenced_keys(symbol.name):
                    self.wanted.setdefault(key, file.name)
                    wanted.add(key)
                    references.append(key)
                    if symbol.visibility != _DEFAULT:
                        self.hidden.add(key)
        return references

    def _referenced_keys(self, name: str) -> list[str]:
        """The names that an undefined symbol asks for, after `--wrap`."""
        if not self.command.wrap and "@" not in name:
            return [name]
        keys = [referenced_key(name, self.command.wrap)]
        is_wrapped = name in self.command.wrap and name in self.members
        if is_wrapped and self.dialect("wrap-takes-original") == "taken":
            keys.append(name)
        return keys

    def extract(self, member: LazyMember, key: str | None) -> list[str]:
        """Adds a member for the name `key`, or for --whole-archive if that is None."""
        asker = self.wanted.get(key) or self.defined[key][1].name if key else "--whole-archive"
        self.extracted[member] = Member(member.file, member.archive, key, asker)
        return self.add(member.file, member if key else member.file)

    def comes_before(self, first: Definer, second: Definer) -> bool:
        return self.position[first.name] < self.position[second.name]

    def definers(self, key: str) -> Iterator[Definer]:
        """The files that have joined the link and would satisfy a reference to the name."""
        if key in self.defined:
            symbol, definer = self.defined[key]
            if symbol.is_common:  # It is only tentative: see `_replaces_common`.
                return
            yield definer
        if key not in self.hidden:
            for mention in self.mentions:
                if key in mention.library.exports and mention.takes_part(self.dialect):
                    yield mention.library

    def calls_for(self, key: str, member: LazyMember) -> bool:
        """Whether the link needs this member's definition of the name (rule archive.needed-member).

        Only a strong reference or a COMMON symbol can extract a member."""
        if member in self.extracted:
            return False
        is_common = key in self.defined and self.defined[key][0].is_common
        if not (is_common or key in self.wanted):
            return False
        if key in self.assigned and self.dialect("defsym-vs-archive") == "left":
            return False
        return not is_common or self._replaces_common(key, member)

    def _replaces_common(self, key: str, member: LazyMember) -> bool:
        """Whether the member is extracted to initialise a COMMON symbol (rule archive.common).

        It must define a strong variable, and an earlier library may replace the symbol first."""
        symbol = member.definitions.get(key)
        if symbol is None or symbol_rank(symbol) is not Rank.STRONG or symbol.type == STT.FUNC:
            return False
        for library in self.libraries:
            export = library.exports.get(key)
            if export and export.bind != STB.WEAK and self.comes_before(library, member):
                has_value = library.is_initialised(export.value)
                choice = "common-vs-library" if has_value else "common-vs-library-bss"
                if self.dialect(choice) == "library":
                    return False
                break
        if self.command.fortran_common is not None:
            return self.command.fortran_common
        return self.dialect("common-vs-archive") == "member"
