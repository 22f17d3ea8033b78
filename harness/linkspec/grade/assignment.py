"""A loaded rubric: its cases in order, each with the settings that apply to it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self, TypeVar

from linkspec.grade.format import Rubric, shipped_rubrics
from linkspec.rules import RULES
from linkspec.spec.address import split_address
from linkspec.spec.errors import Problem
from linkspec.spec.values import Record

AnyRecord = TypeVar("AnyRecord", bound=Record)

ON_REQUEST = frozenset(
    (
        "layout.least-permissions",
        "structure.dynamic-tags",
        "structure.notes",
        "structure.pie-flag",
        "structure.properties",
    )
)
"""Rules that a first linker need not know of. They count only where `enforce` names them."""


@dataclass(frozen=True)
class RubricEntry:
    """One case, with the settings from its stage and its rubric."""

    id: str
    """The id, of the form `stage/case`."""
    spec: Path
    place: tuple[Path, int]
    """The file and the line at which a rubric lists the case."""
    points: float = 1
    hidden: bool = False
    form: bool = False
    needs: tuple[str, ...] = ()
    twin: str | None = None
    given: tuple[str, ...] = ()
    enforce: tuple[str, ...] = ()

    @property
    def stage(self) -> str:
        return self.id.partition("/")[0]

    @property
    def file(self) -> Path:
        """The spec's file, which is `spec` without the variants of a matrix."""
        return split_address(self.spec)[0]

    @property
    def enforced_rules(self) -> frozenset[str]:
        """The rules that `enforce` matches. A rule in ON_REQUEST must be named exactly."""
        return rules_matching(self.enforce) - ON_REQUEST.difference(self.enforce)

    def problem(self, message: str) -> Problem:
        return Problem(*self.place, f"{self.id}: {message}")


@dataclass(frozen=True)
class Assignment:
    """A rubric, merged with those that it extends."""

    name: str
    """The rubric's name or path, as the user typed it."""
    rubric: Rubric
    entries: tuple[RubricEntry, ...]
    files: tuple[Path, ...]

    @property
    def title(self) -> str:
        return self.rubric.title or self.files[-1].stem

    @property
    def is_own(self) -> bool:
        """Whether the rubric is the instructor's own, and not a shipped one."""
        return self.name not in shipped_rubrics()

    @property
    def stages(self) -> list[str]:
        return list(dict.fromkeys(entry.stage for entry in self.entries))

    def stage_title(self, stage: str) -> str:
        return self.rubric.stages[stage].title or stage

    def ignored_rules(self, entry: RubricEntry) -> frozenset[str]:
        return (rules_matching(self.rubric.ignore) | ON_REQUEST) - entry.enforced_rules

    def keeping(self, ids: Collection[str]) -> Self:
        """Return a copy with only these cases and their twins."""
        wanted = {name for e in self.entries if e.id in ids for name in (e.id, e.twin)}
        return replace(self, entries=tuple(e for e in self.entries if e.id in wanted))

    def only(self, keywords: Sequence[str]) -> Self:
        """Return a copy with only the cases whose id contains one of the keywords."""
        return self.keeping({e.id for e in self.entries if any(word in e.id for word in keywords)})

    def public(self) -> Self:
        return self.keeping({entry.id for entry in self.entries if not entry.hidden})

    def milestone(self) -> Self:
        """Return a copy with only the stages as far as `up_to`, and points scaled to `total`."""
        last, stages = self.rubric.up_to, self.stages
        reached = stages[: stages.index(last) + 1] if last else stages
        kept = self.keeping({entry.id for entry in self.entries if entry.stage in reached})
        points = sum(entry.points for entry in kept.entries)
        if not (self.rubric.total and points):
            return kept
        scaled = (replace(e, points=e.points * self.rubric.total / points) for e in kept.entries)
        return replace(kept, entries=tuple(scaled))

    def own_keys(self, path: Path) -> str | None:
        """Return the key under `submissions` that matches the longest end of this path, if any."""
        names = (name for name in self.rubric.submissions if ends_with(path, name))
        return max(names, key=len, default=None)

    def rubric_for(self, path: Path) -> Rubric:
        """Return the rubric with the overrides for one submission applied."""
        name = self.own_keys(path)
        return merged(self.rubric, self.rubric.submissions[name]) if name else self.rubric


def ends_with(path: Path, name: str) -> bool:
    parts = Path(name).parts
    return bool(parts) and path.parts[-len(parts) :] == parts


def rules_matching(patterns: Iterable[str]) -> frozenset[str]:
    return frozenset(rule for pattern in patterns for rule in RULES if fnmatchcase(rule, pattern))


def merged(base: AnyRecord, own: Record) -> AnyRecord:
    """Return `base` with the keys that `own` sets. Maps and records are merged key by key."""
    update = {key: getattr(own, key) for key in own.model_fields_set}
    for key, new in update.items():
        old = getattr(base, key)
        if isinstance(new, Record):
            update[key] = merged(old, new)
        elif key == "stages":
            update[key] = old | {name: s for name, s in new.items() if s.title or name not in old}
        elif isinstance(new, dict):
            update[key] = old | new
    return base.model_copy(update=update)
