"""The features and settings in corpus/generator/, whose README.md describes each key."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict

from linkspec.shipped import CORPUS

FOLDER = CORPUS / "generator"

Role = Literal["user", "provider", "other"]
"""One of a feature's source files."""
Scope = Literal["program", "unit", "link"]
"""What a setting applies to."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Feature(_Record):
    about: str
    language: Literal["c", "c++"] = "c"
    only: str = ""
    odds: float = 1
    is_anchored: bool = False
    variants: tuple[dict[str, dict[str, str]], ...] = ()
    cflags: str = ""
    options: dict[Role, str] = {}
    files: dict[str, str] = {}
    all: str = ""
    user: str = ""
    provider: str = ""
    other: str = ""
    check: str

    @property
    def roles(self) -> list[Role]:
        others: list[Role] = ["provider", "other"]
        return ["user", *(role for role in others if getattr(self, role))]


class Setting(_Record):
    only: str = ""
    means: str = ""
    has_runtime: bool = False
    files: dict[str, str] = {}


class Group(_Record):
    odds: float
    one_of: dict[str, Setting]


@cache
def features() -> dict[str, Feature]:
    files = map(_read, sorted(FOLDER.glob("features/*.yaml")))
    return {name: Feature(**keys) for file in files for name, keys in file.items()}


@cache
def groups(scope: Scope) -> list[Group]:
    return [Group(**keys) for keys in _read(FOLDER / "settings.yaml")[scope]]


@cache
def settings(scope: Scope) -> dict[str, Setting]:
    """By the text of the flag or the option."""
    return {text: setting for group in groups(scope) for text, setting in group.one_of.items()}


def _read(path: Path) -> Any:
    return yaml.load(path.read_text(), yaml.CSafeLoader)
