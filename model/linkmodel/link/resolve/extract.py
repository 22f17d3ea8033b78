"""Which files take part: every object, and the archive members that some name calls for.

The inputs are walked from left to right, keeping the names that are wanted and those that are
defined. An archive is searched for the wanted ones until it has nothing more to give, and a group
likewise.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from linkmodel.formats.elf.abi import SHN, STB, STV
from linkmodel.formats.elf.file import ElfFile, Symbol
from linkmodel.link.errors import ErrorKind, LinkError, Unsupported
from linkmodel.link.inputs.archive import InputArchive, LazyMember, answers_to
from linkmodel.link.inputs.library import Library, Mention
from linkmodel.link.inputs.objects import global_symbols, referenced_key
from linkmodel.link.inputs.search import Found
from linkmodel.link.options.command import Command
from linkmodel.link.options.defsym import parse_defsym
from linkmodel.link.plan import Member
from linkmodel.link.resolve.member_extraction import MemberExtraction
from linkmodel.link.resolve.rank import symbol_rank
from linkmodel.link.variance.dialect import Dialect


class Collected(NamedTuple):
    objects: tuple[ElfFile, ...]
    members: tuple[Member, ...]
    mentions: tuple[Mention, ...]
    errors: tuple[LinkError, ...]


def collect(command: Command, inputs: Sequence[Found], dialect: Dialect) -> Collected:
    walk = _Walk(command, inputs, dialect)
    for group, together in groupby(inputs, key=lambda found: found.options.group):
        walk.visit_all(list(together), again=bool(group))
    objects = walk.objects
    by_position = sorted(objects, key=lambda file: walk.offers.position[file.name])
    if by_position != objects and dialect("member-order") == "command-line":
        objects = by_position
    members = tuple(walk.taken.values())
    return Collected(tuple(objects), members, tuple(walk.mentions), tuple(walk.errors))


class _Walk:
    def __init__(self, command: Command, inputs: Sequence[Found], dialect: Dialect) -> None:
        self.command, self.dialect = command, dialect
        self.offers = MemberExtraction(command, inputs, dialect)
        self.objects: list[ElfFile] = []
        self.mentions: list[Mention] = []
        self.taken: dict[LazyMember, Member] = {}
        self.errors: list[LinkError] = []
        self.wanted: dict[str, str] = {}  # Each name that is referred to strongly, and by whom.
        self.referred: set[str] = set()  # Those of them that an object wants.
        self.wished: list[str] = []  # Names that are referred to weakly.
        self.hidden: set[str] = set()  # Names that no library may serve.
        self.defined: dict[str, tuple[Symbol, str]] = {}  # The best so far, and its file.
        self.passed: dict[str, list[LazyMember]] = {}  # Offers that the walk has left behind.

        assignments = [parse_defsym(text) for text in command.defsym]
        self.assigned = {assignment.name for assignment in assignments}
        self.wanted |= {a.symbol: "--defsym" for a in assignments if a.symbol}
        self.wanted |= dict.fromkeys(command.undefined, "--undefined")
        self.wanted |= dict.fromkeys(command.require_defined, "--require-defined")
        if command.entry_name:
            self.wanted[command.entry_name] = "the entry point"

    def visit_all(self, inputs: list[Found], again: bool) -> None:
        first_mention = len(self.mentions)
        for file, options in inputs:
            if isinstance(file, ElfFile):
                self._settle(self._add(file))
            elif isinstance(file, Library):
                earlier = tuple(each.name for each in self.objects)
                self.mentions.append(Mention(file, options.as_needed, True, earlier))
                self._wake(len(self.mentions) - 1)
            elif options.whole_archive:
                for member in (m for m in file.objects if m not in self.taken):
                    self._settle(self._take(member, None))
            else:
                self._check_index(file)
                self._search(file)
        size = -1
        while again and size != len(self.objects):  # archive.group
            size = len(self.objects)
            for archive in (found.file for found in inputs if isinstance(found.file, InputArchive)):
                self._search(archive)
            for at in range(first_mention, len(self.mentions)):
                self._wake(at)

    def _search(self, archive: InputArchive) -> None:
        """archive.needed-member: a member may want one that came before it, so go round again."""
        size = -1
        while size != len(self.objects):
            size = len(self.objects)
            for key, member in archive.index:
                if member not in (passed := self.passed.setdefault(key, [])):
                    passed.append(member)
                if self._calls_for(key, member):
                    self._settle(self._take(member, key))

    def _take(self, member: LazyMember, key: str | None) -> Iterator[str]:
        asker = self.wanted.get(key) or self.defined[key][1] if key else "--whole-archive"
        self.taken[member] = Member(member.file, member.archive, key, asker)
        return self._add(member.file)

    def _add(self, file: ElfFile) -> Iterator[str]:
        """Enter an object's names. Returns those that might call for a member."""
        self.objects.append(file)
        asked = []
        for symbol in global_symbols(file):
            if symbol.shndx != SHN.UNDEF:
                for key in answers_to(symbol.name):
                    best = self.defined.get(key)
                    if best is None or symbol_rank(symbol) > symbol_rank(best[0]):
                        self.defined[key] = symbol, file.name
                asked += [symbol.name] if symbol.is_common else []
            elif symbol.bind == STB.WEAK:  # archive.weak-takes-nothing
                self.wished.append(symbol.name)
            else:
                keys = [referenced_key(symbol.name, self.command.wrap)]
                is_wrapped = (
                    symbol.name in self.command.wrap and symbol.name in self.offers.by_members
                )
                if is_wrapped and self.dialect("wrap-takes-original") == "taken":
                    keys.append(symbol.name)
                for key in keys:
                    self.wanted.setdefault(key, file.name)
                self.referred.update(keys)
                self.hidden.update(keys if symbol.visibility != STV.DEFAULT else ())
                asked += keys
        return iter(asked)

    def _settle(self, asked: Iterator[str]) -> None:
        """archive.search-order: some linkers go back at once for an offer that they passed."""
        stack = [asked]
        while stack:
            key = next(stack[-1], None)
            if key is None:
                stack.pop()
                continue
            member = next((m for m in self.passed.get(key, ()) if self._calls_for(key, m)), None)
            if member and self.dialect("archive-search") == "all":
                if key in self.hidden and any(key in m.library.exports for m in self.mentions):
                    raise Unsupported(f"a hidden {key} that a library and a passed member offer")
                stack.append(self._take(member, key))

    def _wake(self, at: int) -> None:
        """library.as-needed: a library is idle until it meets a reference made before it."""
        library, as_needed, is_idle, _ = self.mentions[at]
        if not is_idle:
            return
        if (
            not as_needed
            or self._meets(library, self.referred)
            or self._meets(library, self._wants_of_libraries(library))
            or self._replaces_common(library)
            or (self._meets(library, self.wished) and self.dialect("as-needed-weak") == "kept")
        ):
            self.mentions[at] = self.mentions[at]._replace(is_idle=False)
        wants = [s.name for s in library.undefined if s.bind != STB.WEAK and not s.version]
        if wants and self.mentions[at].takes_part(self.dialect):
            for name in wants:
                self.wanted.setdefault(name, library.name)
            self._settle(iter(wants))

    def _wants_of_libraries(self, library: Library) -> list[str]:
        """They are no reason to list a library that one of them lists already."""
        awake = [mention.library for mention in self.mentions if not mention.is_idle]
        if any(library.needed_name in other.image.needed for other in awake):
            return []
        return [s.name for other in awake for s in other.undefined if s.bind != STB.WEAK]

    def _replaces_common(self, library: Library) -> bool:
        """resolution.common-vs-library"""
        commons = (key for key, (symbol, _) in self.defined.items() if symbol.is_common)
        return any(
            library.exports[key].bind != STB.WEAK
            and library.is_initialised(library.exports[key].value)
            and self.dialect("common-vs-library") == "library"
            for key in commons
            if key in library.exports
        )

    def _meets(self, library: Library, keys: Iterable[str]) -> bool:
        offered = (key for key in keys if key in library.exports and key not in self.defined)
        return any(not self._server(key, awake=True) for key in offered)

    def _server(self, key: str, awake: bool = False) -> Library | None:
        """The first library so far that offers the name."""
        for mention in self.mentions if key not in self.hidden else ():
            if key in mention.library.exports and (
                not mention.is_idle if awake else mention.takes_part(self.dialect)
            ):
                return mention.library
        return None

    def _calls_for(self, key: str, member: LazyMember) -> bool:
        own = self.defined.get(key)
        is_common = own is not None and own[0].is_common
        if not (is_common or key in self.wanted) or member in self.taken:
            return False
        if key in self.assigned and self.dialect("defsym-vs-archive") == "left":
            return False
        if own is None:
            return self.offers.serves(key, member, self._server(key))
        return self.offers.improves_on(key, member, *own)

    def _check_index(self, archive: InputArchive) -> None:
        lacks_index = archive.archive.index is None and archive.index
        if lacks_index and self.dialect("archive-index") == "required":
            message = f"{archive.archive.name} has no index; run ranlib to add one"
            self.errors.append(LinkError(ErrorKind.BAD_INPUT, "archive.index", message))
