"""The records that Mach-O and PE specs share. The rest are in macho.py and pe.py."""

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
    """The size of a COMMON symbol. No other symbol has one."""
    section: Name | None = None
    """The name of the symbol's section, or `undefined`, `common` or `absolute`."""
    value: Count | None = None


class ForeignSlots(GotMoment):
    LACKS = ("reserved",)


class ForeignRebind(Rebind):
    """Redirects an imported function's slot. The page is made writable first, so this is never
    refused."""

    LACKS = ("refused",)


class ForeignRun(Run):
    LACKS = ("env", "pages", "board")

    got: Annotated[tuple[ForeignSlots, ...], NOT_EMPTY] = ()
    rebind: Annotated[tuple[ForeignRebind, ...], NOT_EMPTY] = ()


class ForeignSpec(Spec[Facts], Generic[Facts]):
    LACKS: ClassVar[tuple[str, ...]] = ("loader", "when")


def spec_record(format_name: object) -> type[Spec[Any]]:
    """Return a format's spec class. An unknown format gets ELF's, which reports the error."""
    if format_name not in FORMATS[1:]:
        return Spec
    record: type[Spec[Any]] = import_module(f"linkspec.spec.{format_name}").RECORD
    return record
