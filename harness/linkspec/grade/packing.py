"""Packs a rubric as self-contained files: a rubric that extends no other, and a copy of each
spec."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

import yaml

from linkspec.grade.assignment import Assignment, RubricEntry
from linkspec.grade.exercise import Exercise

_APPLIED = {"extends", "only", "without", "hide", "up_to", "total", "cpus", "stages"}
"""The keys that are left out, because their effect is already in the list of cases."""


def packed_rubric(
    assignment: Assignment, cases: Mapping[str, Exercise], name: str
) -> dict[str, bytes]:
    """Return the files by path. The rubric is called `name`, and the specs are in `specs/`."""
    files: dict[str, bytes] = {}
    stages: dict[str, list[object]] = {}
    earlier: set[str] = set()
    for entry in assignment.entries:
        sources = cases[entry.id].spec.sources.values()
        paths = [entry.file, *(source.file for source in sources if source.file)]
        plain = [Path(os.path.normpath(path)) for path in paths]
        root = os.path.commonpath([path.parent for path in plain])
        names = [f"specs/{entry.id}/{path.relative_to(root)}" for path in plain]
        files |= {name: path.read_bytes() for name, path in zip(names, paths, strict=True)}
        address = names[0] + entry.spec.name.removeprefix(entry.file.name)
        stages.setdefault(entry.stage, []).append(_case(entry, address, earlier))
        earlier.add(entry.id)
    rubric = assignment.rubric
    keys = rubric.model_dump(mode="json", exclude=_APPLIED, exclude_none=True)
    keys["submissions"] = {
        name: own.model_dump(mode="json", exclude_unset=True)
        for name, own in rubric.submissions.items()
    }
    keys["stages"] = {s: {"title": assignment.stage_title(s), "cases": stages[s]} for s in stages}
    flat = {"format": rubric.format, "title": assignment.title} | keys
    text = yaml.safe_dump(flat, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return files | {name: text.encode()}


def _case(entry: RubricEntry, spec: str, earlier: Collection[str]) -> dict[str, object]:
    optional = {
        "hidden": entry.hidden,
        "form": entry.form,
        "needs": [need for need in entry.needs if need in earlier],
        "twin": entry.twin,
        "given": list(entry.given),
        "enforce": list(entry.enforce),
    }
    return {"spec": spec, "points": entry.points} | {k: v for k, v in optional.items() if v}
