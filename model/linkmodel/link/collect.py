"""Which files take part: every object, and the archive members that some name calls for.

The inputs are walked from left to right, keeping the names that are wanted and those that are
defined. An archive is searched for the wanted ones until it has nothing more to give, and a group
likewise. Linkers agree on that much. Where they part ways, `_calls_for` asks the dialect.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from linkmodel.formats.abi import SHN, STB, STT, STV
from linkmodel.formats.elf import ElfFile, Symbol
from linkmodel.link.command import Command
from linkmodel.link.defsym import parse_defsym
from linkmodel.link.dialect import Dialect
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.inputs import Found
from linkmodel.link.library import Library, Mention
from linkmodel.link.objects import global_symbols, referenced_key
from linkmodel.link.plan import Member
from linkmodel.link.rank import symbol_rank
from linkmodel.link.shelf import Shelf, Waiting, answers_to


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
    by_position = sorted(objects, key=lambda file: walk.position[file.name])
    if by_position != objects and dialect("member-order") == "command-line":
        objects = by_position
    members = tuple(walk.taken.values())
    return Collected(tuple(objects), members, tuple(walk.mentions), tuple(walk.errors))


class _Walk:
    def __init__(self, command: Command, inputs: Sequence[Found], dialect: Dialect) -> None:
        self.command, self.dialect = command, dialect
        self.objects: list[ElfFile] = []
        self.mentions: list[Mention] = []
        self.taken: dict[Waiting, Member] = {}
        self.errors: list[LinkError] = []
        self.wanted: dict[str, str] = {}  # Each name that is referred to strongly, and by whom.
        self.hidden: set[str] = set()  # Names that no library may serve.
        self.defined: dict[str, tuple[Symbol, str]] = {}  # The best so far, and its file.
        self.passed: dict[str, list[Waiting]] = {}  # Offers that the walk has left behind.

        # Some linkers see the whole command line at once.
        self.position: dict[str, int] = {}
        self.in_objects: set[str] = set()
        self.in_archives: dict[str, list[Waiting]] = {}
        self.libraries = [file for file, _ in inputs if isinstance(file, Library)]
        self.member_names: set[str] = set()
        for file in dict.fromkeys(found.file for found in inputs):
            for part in file.members if isinstance(file, Shelf) else [file]:
                self.position.setdefault(part.name, len(self.position))
            if isinstance(file, Shelf):
                self.member_names.update(member.name for member in file.members)
                for key, member in file.offers:
                    self.in_archives.setdefault(key, []).append(member)
            elif isinstance(file, ElfFile):
                definitions = (s for s in global_symbols(file) if s.shndx and not s.is_common)
                self.in_objects.update(key for s in definitions for key in answers_to(s.name))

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
                self.mentions.append(Mention(file, options.as_needed, is_idle=True))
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
            for shelf in (found.file for found in inputs if isinstance(found.file, Shelf)):
                self._search(shelf)
            for at in range(first_mention, len(self.mentions)):
                self._wake(at)

    def _search(self, shelf: Shelf) -> None:
        """archive.needed-member: a member may want one that came before it, so go round again."""
        size = -1
        while size != len(self.objects):
            size = len(self.objects)
            for key, member in shelf.offers:
                if member not in (passed := self.passed.setdefault(key, [])):
                    passed.append(member)
                if self._calls_for(key, member):
                    self._settle(self._take(member, key))

    def _take(self, member: Waiting, key: str | None) -> Iterator[str]:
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
            elif symbol.bind != STB.WEAK:  # archive.weak-takes-nothing
                keys = [referenced_key(symbol.name, self.command.wrap)]
                is_wrapped = symbol.name in self.command.wrap and symbol.name in self.in_archives
                if is_wrapped and self.dialect("wrap-takes-original") == "taken":
                    keys.append(symbol.name)
                for key in keys:
                    self.wanted.setdefault(key, file.name)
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
                stack.append(self._take(member, key))

    def _wake(self, at: int) -> None:
        """library.as-needed: a library is idle until it meets a reference made before it."""
        library, as_needed, is_idle = self.mentions[at]
        if not is_idle:
            return
        if not as_needed or any(
            key in library.offers and key not in self.defined and not self._server(key, awake=True)
            for key in self.wanted
        ):
            self.mentions[at] = Mention(library, as_needed, is_idle=False)
        wants = [s.name for s in library.wants if s.bind != STB.WEAK and not s.version]
        if wants and self.mentions[at].takes_part(self.dialect):
            for name in wants:
                self.wanted.setdefault(name, library.name)
            self._settle(iter(wants))

    def _server(self, key: str, awake: bool = False) -> Library | None:
        """The first library so far that offers the name."""
        for mention in self.mentions if key not in self.hidden else ():
            if key in mention.library.offers and (
                not mention.is_idle if awake else mention.takes_part(self.dialect)
            ):
                return mention.library
        return None

    def _calls_for(self, key: str, member: Waiting) -> bool:
        own = self.defined.get(key)
        is_common = own is not None and own[0].is_common
        if not (is_common or key in self.wanted) or member in self.taken or key in self.assigned:
            return False
        if own is None:
            return self._is_first_offer(key, member)
        own_symbol, owner = own
        from_member = owner in self.member_names
        is_earlier = self.position[member.name] < self.position[owner]
        if own_symbol.bind != STB.WEAK and not is_common and not (from_member and is_earlier):
            return False
        offer = member.definitions.get(key)
        if offer is None:
            return False
        if is_common:
            return self._initialises(offer) and not self._left_to_object(key)
        if symbol_rank(offer) > symbol_rank(own_symbol) and not offer.is_common:
            if from_member:
                return self.dialect("weak-offer") == "strong"
            return self.dialect("weak-vs-archive") == "member"
        is_equal = symbol_rank(offer) == symbol_rank(own_symbol)
        return (
            is_equal
            and from_member
            and is_earlier
            and self.dialect("member-vs-earlier-member") == "earlier"
        )

    def _is_first_offer(self, key: str, member: Waiting) -> bool:
        """archive.first-wins, for a name that nothing has defined yet."""
        library = self._server(key)
        if library and self.position[library.name] < self.position[member.name]:
            outbids = library.offers[key].bind == STB.WEAK and _offers_strongly(member, key)
            if not (outbids and self.dialect("weak-offer") == "strong"):
                return False
        elif library and self.dialect("archive-vs-later-library") == "library":
            return False
        if self._left_to_object(key):
            return False
        is_outbid = not _offers_strongly(member, key) and (
            any(_offers_strongly(other, key) for other in self.in_archives[key])
            or any(key in s.offers and s.offers[key].bind != STB.WEAK for s in self.libraries)
        )
        return not (is_outbid and self.dialect("weak-offer") == "strong")

    def _left_to_object(self, key: str) -> bool:
        return key in self.in_objects and self.dialect("archive-vs-later-object") == "object"

    def _initialises(self, offer: Symbol) -> bool:
        """archive.common: only a strong variable can be what a COMMON name was waiting for."""
        if offer.is_common or offer.bind == STB.WEAK or offer.type == STT.FUNC:
            return False
        if self.command.fortran_common is not None:
            return self.command.fortran_common
        return self.dialect("common-vs-archive") == "member"

    def _check_index(self, shelf: Shelf) -> None:
        lacks_index = shelf.archive.index is None and shelf.offers
        if lacks_index and self.dialect("archive-index") == "required":
            message = f"{shelf.archive.name} has no index; run ranlib to add one"
            self.errors.append(LinkError(ErrorKind.BAD_INPUT, "archive.index", message))


def _offers_strongly(member: Waiting, key: str) -> bool:
    offer = member.definitions.get(key)
    return offer is not None and offer.bind != STB.WEAK and not offer.is_common
