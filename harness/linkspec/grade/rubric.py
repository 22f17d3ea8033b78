"""From a rubric's name or file to its cases, in order, or to errors with line numbers."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from linkspec.grade.format import Case, ForCpu, Rubric, Stage
from linkspec.rules import RULES
from linkspec.shipped import CORPUS
from linkspec.spec.address import split_address, without_suffix
from linkspec.spec.discover import cases_in
from linkspec.spec.document import Document, Where, read_document
from linkspec.spec.errors import Problem, SpecError
from linkspec.spec.load import read_text, refusal, validate
from linkspec.spec.values import Record, unknown

SHIPPED = CORPUS / "rubrics"
_LONGEST_CHAIN = 8


@dataclass(frozen=True)
class RubricEntry:
    """One case, with what its stage and its rubric say of it."""

    id: str
    """`stage/case`."""
    spec: Path
    points: float
    hidden: bool
    needs: tuple[str, ...]
    twin: str | None
    given: tuple[str, ...]
    enforce: tuple[str, ...]
    place: tuple[Path, int]
    """Where a rubric lists it."""

    @property
    def stage(self) -> str:
        return self.id.partition("/")[0]

    @property
    def file(self) -> Path:
        """`spec`, without the variants of a matrix."""
        return split_address(self.spec)[0]

    def problem(self, message: str) -> Problem:
        return Problem(*self.place, f"{self.id}: {message}")


@dataclass(frozen=True)
class Assignment:
    """A rubric, merged with those that it extends."""

    name: str
    """As the user typed it."""
    rubric: Rubric
    entries: tuple[RubricEntry, ...]
    files: tuple[Path, ...]

    @property
    def title(self) -> str:
        return self.rubric.title or self.files[-1].stem

    @property
    def is_own(self) -> bool:
        """Whether it is the instructor's, and not a shipped one."""
        return self.name not in _shipped()

    def stage_title(self, stage: str) -> str:
        return self.rubric.stages[stage].title or stage

    def ignored_rules(self, entry: RubricEntry) -> frozenset[str]:
        ignored = (rule for rule in RULES if _matches(rule, self.rubric.ignore))
        return frozenset(rule for rule in ignored if not _matches(rule, entry.enforce))

    def only(self, keywords: Sequence[str]) -> "Assignment":
        """The cases whose id holds one of the words, with their twins."""
        chosen = [e for e in self.entries if any(word in e.id for word in keywords)]
        wanted = {name for entry in chosen for name in (entry.id, entry.twin)}
        return replace(self, entries=tuple(e for e in self.entries if e.id in wanted))


def load_rubric(name: str, arch: str | None = None) -> Assignment:
    """`arch` overrules the rubric's own CPU. Raises SpecError."""
    path = _find(name, Path())
    if path is None:
        raise SpecError(Problem(Path(name), 1, _not_found(name)))
    return replace(_load(path, _LONGEST_CHAIN, arch), name=name)


def _find(name: str, folder: Path) -> Path | None:
    """A shipped rubric's name always means that rubric, whatever lies in the folder."""
    if name in _shipped():
        return SHIPPED / f"{name}.yaml"
    return folder / name if os.path.exists(folder / name) else None


def _shipped() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def _not_found(name: str) -> str:
    return f"there is no such file as {name}; the shipped rubrics are {', '.join(_shipped())}"


def _load(path: Path, depth: int, arch: str | None) -> Assignment:
    document = read_document(path, read_text(path))
    own = validate(Rubric, document.data, path, document)
    arch = arch or (own.arch if "arch" in own.model_fields_set else None)
    rubric = _for_cpu(own, arch or own.arch)
    entries: list[RubricEntry] = []
    files: tuple[Path, ...] = ()
    if own.extends:
        found = _find(own.extends, path.parent)
        if found is None or not depth:
            why = "rubrics extend each other in a circle" if found else _not_found(own.extends)
            raise refusal(path, document, [(("extends",), why)])
        base = _load(found, depth - 1, arch)
        rubric = _merge(base.rubric, _for_cpu(own, base.rubric.arch))
        entries, files = list(base.entries), base.files
    reader = _Reader(path, document, entries)
    for name, stage in own.stages.items():
        for number, case in enumerate(stage.cases):
            file, variants = split_address(case.spec)
            for each in cases_in(file, file.parent, variants):
                one = case.model_copy(update={"spec": each.path})
                reader.add(name, stage, one, ("stages", name, "cases", number))
    reader.narrow(own)
    if reader.faults:
        raise refusal(path, document, reader.faults)
    return Assignment(str(path), rubric, tuple(reader.entries), (*files, path))


def _for_cpu(rubric: Rubric, arch: str) -> Rubric:
    """Apply a file's `cpus` before merging it, so that a rubric that extends it overrules both."""
    if special := rubric.cpus.get(arch):
        if special.cflags:
            special = special.model_copy(update={"cflags": rubric.cflags + special.cflags})
        rubric = _merge(rubric, special)
    return rubric.model_copy(update={"arch": arch, "cpus": {}})


def _merge(base: Rubric, own: Rubric | ForCpu) -> Rubric:
    update = {key: getattr(own, key) for key in own.model_fields_set}
    for key, new in update.items():
        old = getattr(base, key)
        if isinstance(new, Record):
            update[key] = old.model_copy(update={k: getattr(new, k) for k in new.model_fields_set})
        elif key == "dialect":
            update[key] = old | new
        elif key == "stages":
            update[key] = old | {name: s for name, s in new.items() if s.title or name not in old}
    return base.model_copy(update=update)


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


class _Reader:
    def __init__(self, path: Path, document: Document, entries: list[RubricEntry]) -> None:
        self.path, self.document, self.entries = path, document, entries
        self.faults: list[tuple[Where, str]] = []

    def add(self, name: str, stage: Stage, case: Case, where: Where) -> None:
        label = f"{name}/{without_suffix(case.spec).name}"
        if any(entry.id == label for entry in self.entries):
            self.faults.append((where, f"there is a case `{label}` already"))
        needs = [n for need in case.needs for n in self.earlier(need, (*where, "needs"))]
        needs += [n for need in stage.needs for n in self.earlier(need, (*where[:2], "needs"))]
        twins = self.earlier(case.twin, (*where, "twin")) if case.twin else []
        if len(twins) > 1:
            self.faults.append(((*where, "twin"), f"this could be any of {', '.join(twins)}"))
        entry = RubricEntry(
            id=label,
            spec=case.spec,
            points=next(points for points in (case.points, stage.points, 1) if points is not None),
            hidden=case.hidden if "hidden" in case.model_fields_set else stage.hidden,
            needs=tuple(dict.fromkeys(needs)),
            twin=twins[0] if twins else None,
            given=case.given,
            enforce=(*stage.enforce, *case.enforce),
            place=(self.path, self.document.locate(where)[1]),
        )
        self.entries.append(entry)

    def earlier(self, pattern: str, where: Where) -> list[str]:
        """The cases that an id, a stage, a case's own name or a pattern means."""
        names = {e.id: (e.id, *e.id.split("/")) for e in self.entries}
        found = [label for label in names if any(fnmatchcase(n, pattern) for n in names[label])]
        if not found:
            known = {name: None for spellings in names.values() for name in spellings}
            self.faults.append((where, unknown("earlier case or stage", pattern, known)))
        return found

    def narrow(self, own: Rubric) -> None:
        gone = {n for pattern in own.without for n in self.earlier(pattern, ("without",))}
        hidden = {n for pattern in own.hide for n in self.earlier(pattern, ("hide",))}
        left = (entry for entry in self.entries if entry.id not in gone)
        kept = {e.id: replace(e, hidden=e.hidden or e.id in hidden) for e in left}
        for entry in (entry for entry in kept.values() if entry.twin):
            if entry.twin not in kept:
                self.faults.append((("without",), f"{entry.id} needs its twin {entry.twin}"))
            elif kept[entry.twin].hidden and not entry.hidden:
                complaint = f"{entry.id} would give away its hidden twin {entry.twin}"
                self.faults.append((("hide" if hidden else "stages",), complaint))
        if not sum(entry.points for entry in kept.values()) and not self.faults:
            self.faults.append(((), "there are no points to earn"))
        stages = list(dict.fromkeys(entry.stage for entry in kept.values()))
        self.entries = sorted(kept.values(), key=lambda entry: stages.index(entry.stage))
