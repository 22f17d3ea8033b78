"""Definitions and resolved symbols: the input and the result of symbol resolution."""

from dataclasses import field, fields
from enum import Enum
from operator import attrgetter

from linkmodel.formats.elf.abi import SHF, STB, STT, STV
from linkmodel.formats.elf.file import Section
from linkmodel.formats.frozen import frozen_by_type


class Kind(Enum):
    """Where a symbol is defined."""

    SECTION = "in a section"
    COMMON = "COMMON"
    ABSOLUTE = "absolute"
    SHARED = "in a shared library"
    LINKER = "made by the linker"
    UNDEFINED = "undefined"


# Looking up an enum's member is as slow as a call, and these are used the most.
_CONSTANT, _ELSEWHERE = (Kind.ABSOLUTE, Kind.UNDEFINED), (Kind.SHARED, Kind.UNDEFINED)


@frozen_by_type
class Definition:
    """One definition of a symbol, by a file or by the linker."""

    kind: Kind
    file: str
    """`main.o`, `libx.a(member.o)` or `libx.so`. Empty if no file defines the symbol."""
    bind: int = STB.GLOBAL
    type: int = STT.NOTYPE
    section: Section | None = None
    value: int = 0
    """The offset in `section`, the absolute value, or the link-time address in a library."""
    size: int = 0
    align: int = 1
    """The alignment of a COMMON symbol."""
    version: str | None = None
    """The version that it has in its library, or that `.symver` gave it."""
    hidden_version: bool = False
    visibility: int = STV.DEFAULT
    anchor: str | None = None
    """For LINKER: the linker-defined symbol, such as `_end`, to which `value` is relative."""
    has_base_version: bool = False
    """`.symver` named it `name@` or `name@@`: it has no version, whatever a script says."""

    @property
    def is_in_output(self) -> bool:
        return self.kind not in _ELSEWHERE

    @property
    def is_thread_local(self) -> bool:
        return self.type == STT.TLS or bool(self.section and self.section.flags & SHF.TLS)

    @property
    def strength(self) -> str:
        """One word for messages."""
        if self.kind in (Kind.COMMON, Kind.SHARED, Kind.LINKER, Kind.UNDEFINED):
            return self.kind.name.lower()
        return {STB.LOCAL: "local", STB.WEAK: "weak"}.get(STB(self.bind), "strong")


@frozen_by_type
class ResolvedSymbol:
    """A symbol after resolution. All the references to one global name share one of these."""

    name: str
    """The name without a version. A section symbol has its section's name."""
    definition: Definition
    """The one that won. For COMMON it has the largest size and the strictest alignment of all."""
    rule: str
    """Why it won: an id in the rule catalogue."""
    losers: tuple[Definition, ...] = ()
    referrers: tuple[str, ...] = field(default=(), repr=False)
    """The objects and libraries that use the name without defining it."""
    weak_reference: bool = False
    """Every reference from an object is weak, so it is imported weakly or may be zero."""
    visibility: int = STV.DEFAULT
    """The strictest visibility among the objects' references and definitions."""
    is_local: bool = False
    """It must not be exported: local, hidden, or made local by a version script."""
    exported: bool = False
    """The dynamic symbol table must define it."""
    preemptible: bool = False
    """The loader chooses the definition, so references need a dynamic relocation with the name.

    In a program, an undefined weak symbol is not preemptible, though a linker is free to leave it
    to the loader."""
    version: str | None = None
    """The version that it is exported or imported with."""
    hidden_version: bool = False
    """Exported as `name@VERSION`, not as the default `name@@VERSION`."""

    def but(self, **changes: object) -> "ResolvedSymbol":
        """Returns a copy with these changes. `dataclasses.replace` is too slow for a large link."""
        changed = ResolvedSymbol(*_FIELDS(self))
        for name, value in changes.items():
            setattr(changed, name, value)
        return changed

    @property
    def is_constant(self) -> bool:
        """Whether its value is known now and does not move with the module: absolute, or zero."""
        return self.definition.kind in _CONSTANT and not self.preemptible

    @property
    def origin(self) -> str:
        """Where references lead, in the words of a spec's `resolves`."""
        if self.definition.kind is Kind.UNDEFINED:
            return "zero" if self.weak_reference else "undefined"
        return self.definition.file or "linker"


_FIELDS = attrgetter(*(each.name for each in fields(ResolvedSymbol)))
