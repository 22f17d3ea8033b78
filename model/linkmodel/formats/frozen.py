"""Dataclass decorators for immutable records that are cheap to create."""

from dataclasses import dataclass, field
from typing import TypeVar, cast, dataclass_transform

_Class = TypeVar("_Class", bound=type)


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def frozen_by_type(cls: _Class) -> _Class:
    """A dataclass that is compared by identity, and is frozen only for the type checker.

    A check at run time would make an instance three times as slow to create, and a link creates one
    for each section and symbol."""
    return cast(_Class, dataclass(slots=True, eq=False)(cls))


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen_value(cls: _Class) -> _Class:
    """Like `frozen_by_type`, but instances are compared by their fields."""
    return cast(_Class, dataclass(unsafe_hash=True)(cls))
