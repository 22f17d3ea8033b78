"""Loads a rubric, by name or by file, into an `Assignment`. Its errors have line numbers."""

import os
from dataclasses import replace
from pathlib import Path

from linkspec.grade.assignment import Assignment, merged
from linkspec.grade.entries import EntryReader
from linkspec.grade.format import Rubric, shipped_rubrics
from linkspec.shipped import RUBRICS
from linkspec.spec.document import read_document
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.load import read_text, refusal, validate
from linkspec.spec.values import unknown

_LONGEST_CHAIN = 8
_KEYS_OF_SHIPPED_CASES = ("cc", "cflags", "ignore")
"""A shipped case is fair only with its own rubric's values for these keys."""


def load_rubric(name: str, arch: str | None = None, up_to: str | None = None) -> Assignment:
    """Load a rubric. `arch` and `up_to` override its own values. Raises SpecError."""
    path = _find(name, Path())
    if path is None:
        raise SpecError(Problem(Path(name), None, _not_found(name)))
    found = _load(path, _LONGEST_CHAIN, arch)
    last = up_to or found.rubric.up_to
    if last and last not in found.stages:
        complaint = f"cannot grade up to {unknown('stage', last, found.stages)}"
        raise SpecError(Problem(Path(name), None, complaint))
    return replace(found, name=name, rubric=found.rubric.model_copy(update={"up_to": last}))


def _find(name: str, folder: Path) -> Path | None:
    """Find a rubric. A shipped rubric's name always means that rubric, even if a file has it."""
    if name in shipped_rubrics():
        return RUBRICS / f"{name}.yaml"
    return folder / name if os.path.exists(folder / name) else None


def _not_found(name: str) -> str:
    shipped = ", ".join(shipped_rubrics())
    return f"there is no such file as {name}; the shipped rubrics are {shipped}"


def _load(path: Path, depth: int, arch: str | None) -> Assignment:
    document = read_document(path, read_text(path))
    own = validate(Rubric, document.data, path, document)
    arch = arch or (own.arch if "arch" in own.model_fields_set else None)
    base = None
    if own.extends:
        found = _find(own.extends, path.parent)
        if found is None or not depth:
            why = "rubrics extend each other in a circle" if found else _not_found(own.extends)
            raise refusal(path, document, [(("extends",), why)])
        base = _load(found, depth - 1, arch)
    arch = base.rubric.arch if base else arch or own.arch
    specs = (case.spec for stage in own.stages.values() for case in stage.cases)
    picked = sorted({spec.parts[0] for spec in specs if not spec.is_absolute()}, reverse=True)
    shipped = {name: _load(RUBRICS / f"{name}.yaml", 0, arch) for name in picked}
    rubric = _for_cpu(own, arch)
    if base:
        rubric = merged(base.rubric, rubric)
    elif shipped:
        rubric = _with_keys_of(rubric, [each.rubric for each in shipped.values()])
    reader = EntryReader(path, document, base.entries if base else (), shipped)
    entries = reader.read(own)
    if reader.faults:
        raise refusal(path, document, reader.faults)
    return Assignment(str(path), rubric, entries, (*(base.files if base else ()), path))


def _for_cpu(rubric: Rubric, arch: str) -> Rubric:
    """Apply a file's `cpus`. This precedes merging, so that an extending rubric overrides it."""
    if special := rubric.cpus.get(arch):
        if special.cflags:
            special = special.model_copy(update={"cflags": rubric.cflags + special.cflags})
        rubric = merged(rubric, special)
    return rubric.model_copy(update={"arch": arch, "cpus": {}})


def _with_keys_of(rubric: Rubric, shipped: list[Rubric]) -> Rubric:
    """Give a rubric that picks shipped cases their rubrics' keys, unless it sets them itself."""
    keys = {key: getattr(shipped[-1], key) for key in _KEYS_OF_SHIPPED_CASES}
    keys["ignore"] = tuple(dict.fromkeys(rule for each in shipped for rule in each.ignore))
    return rubric.model_copy(
        update={k: v for k, v in keys.items() if k not in rubric.model_fields_set}
    )
