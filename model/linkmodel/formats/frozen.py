"""Records that cost little to define and to make."""

from dataclasses import dataclass, field
from typing import TypeVar, cast, dataclass_transform

_Class = TypeVar("_Class", bound=type)


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def frozen_by_type(cls: _Class) -> _Class:
    """A dataclass that is equal only to itself, and frozen for the type checker only. Python's
    own guard would treble the cost of making one, and a link makes one for each section or name."""
    return cast(_Class, dataclass(slots=True, eq=False)(cls))


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen_value(cls: _Class) -> _Class:
    """Likewise, but equal to any other of its class that has equal fields."""
    return cast(_Class, dataclass(unsafe_hash=True)(cls))
