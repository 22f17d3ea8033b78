"""What the specs of Mach-O and PE have in common. Each format has a module of its own records."""

from importlib import import_module
from typing import Annotated, Any, ClassVar, Generic

from linkspec.spec.file_facts import Needles
from linkspec.spec.format import FORMATS, Facts, Spec
from linkspec.spec.run_facts import GotMoment, Rebind, Run
from linkspec.spec.values import NOT_EMPTY, Count, Name, Record


class ForeignSection(Record):
    size: Count | None = None
    align: Count | None = None
    contains: Needles = ()


class ForeignSymbol(Record):
    size: Count | None = None
    """Only a COMMON has one."""
    section: Name | None = None
    """A section's name, `undefined`, `common` or `absolute`."""
    value: Count | None = None


class ForeignSlots(GotMoment):
    LACKS = ("reserved",)


class ForeignRebind(Rebind):
    """A hook makes the page writable first, so none is refused."""

    LACKS = ("refused",)


class ForeignRun(Run):
    LACKS = ("env", "pages", "board")

    got: Annotated[tuple[ForeignSlots, ...], NOT_EMPTY] = ()
    rebind: Annotated[tuple[ForeignRebind, ...], NOT_EMPTY] = ()


class ForeignSpec(Spec[Facts], Generic[Facts]):
    LACKS: ClassVar[tuple[str, ...]] = ("loader", "when")


def spec_record(format_name: object) -> type[Spec[Any]]:
    """An unknown format gets ELF's record, whose validation then reports the mistake."""
    if format_name not in FORMATS[1:]:
        return Spec
    record: type[Spec[Any]] = import_module(f"linkspec.spec.{format_name}").RECORD
    return record
