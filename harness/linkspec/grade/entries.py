"""Works out the cases of one rubric file: those that it inherits, changes, picks and adds."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from linkspec.grade.assignment import Assignment, RubricEntry
from linkspec.grade.format import Case, Marking, Rubric, Stage
from linkspec.spec.address import split_address, without_suffix
from linkspec.spec.discover import cases_in
from linkspec.spec.document import Document, Where
from linkspec.spec.values import unknown


class EntryReader:
    def __init__(
        self,
        path: Path,
        document: Document,
        inherited: Iterable[RubricEntry],
        shipped: Mapping[str, Assignment],
    ) -> None:
        """`shipped` has the shipped rubrics from which the file picks cases."""
        self.path, self.document, self.shipped = path, document, shipped
        self.entries = {entry.id: entry for entry in inherited}
        self.listed: set[str] = set()
        """The cases that this file itself lists."""
        self.faults: list[tuple[Where, str]] = []

    def read(self, own: Rubric) -> tuple[RubricEntry, ...]:
        for name, stage in own.stages.items():
            if not stage.cases:
                self._change_stage(name, stage)
            for number, case in enumerate(stage.cases):
                where = ("stages", name, "cases", number)
                for entry in self._entries_of(name, case.spec, where):
                    self._add(entry, stage, case, where)
        return self._narrowed(own)

    def _change_stage(self, name: str, stage: Stage) -> None:
        entries = [entry for entry in self.entries.values() if entry.stage == name]
        if not entries:
            stages = dict.fromkeys(entry.stage for entry in self.entries.values())
            complaint = f"`cases` is required, as this is an {unknown('stage', name, stages)}"
            self.faults.append((("stages", name), complaint if stages else "`cases` is required"))
        for entry in entries:
            self.entries[entry.id] = self._marked(entry, stage, ("stages", name))

    def _entries_of(self, stage: str, spec: Path, where: Where) -> Iterator[RubricEntry]:
        place = self.path, self.document.locate(where)[1]
        if spec.is_absolute():
            file, variants = split_address(spec)
            for each in cases_in(file, file.parent, variants):
                yield RubricEntry(f"{stage}/{without_suffix(each.path).name}", each.path, place)
            return
        rubric, pattern = spec.parts[0], str(spec).removesuffix(".yaml")
        theirs = {f"{rubric}/{entry.id}": entry for entry in self.shipped[rubric].entries}
        names = [n for n in theirs if fnmatchcase(n, pattern) or n.startswith(f"{pattern}/")]
        if not names:
            self.faults.append(((*where, "spec"), unknown("shipped case", pattern, theirs)))
        for entry in (theirs[name] for name in names):
            # Translate the ids of its prerequisites and its twin into their ids in this rubric.
            ids = {each.spec: each.id for each in self.entries.values()}
            here = {each.id: ids[each.spec] for each in theirs.values() if each.spec in ids}
            if entry.twin and entry.twin not in here:
                complaint = f"its link must fail, so list its twin {rubric}/{entry.twin} before it"
                self.faults.append((where, f"{rubric}/{entry.id}: {complaint}"))
            needs = tuple(here[need] for need in entry.needs if need in here)
            label, twin = f"{stage}/{entry.id.partition('/')[2]}", here.get(entry.twin or "")
            yield replace(entry, id=label, place=place, needs=needs, twin=twin)

    def _add(self, entry: RubricEntry, stage: Stage, case: Case, where: Where) -> None:
        """Add a case. Listing an inherited case again changes its settings."""
        if other := self.entries.get(entry.id):
            if entry.id in self.listed or other.spec.resolve() != entry.spec.resolve():
                self.faults.append((where, f"there is a case `{entry.id}` already"))
            entry = other
        entry = self._marked(self._marked(entry, stage, where[:2]), case, where)
        if case.twin:
            twins = self._earlier(case.twin, (*where, "twin"), entry.id)
            if len(twins) > 1:
                self.faults.append(((*where, "twin"), f"this could be any of {', '.join(twins)}"))
            entry = replace(entry, twin=next(iter(twins), None))
        self.entries[entry.id] = replace(entry, given=case.given or entry.given)
        self.listed.add(entry.id)

    def _marked(self, entry: RubricEntry, marking: Marking, where: Where) -> RubricEntry:
        given = marking.model_dump(include={"points", "hidden", "form"}, exclude_unset=True)
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        needs = [
            n for need in marking.needs for n in self._earlier(need, (*where, "needs"), entry.id)
        ]
        changes["needs"] = tuple(dict.fromkeys((*needs, *entry.needs)))
        return replace(entry, enforce=(*entry.enforce, *marking.enforce), **changes)

    def _earlier(self, pattern: str, where: Where, before: str = "") -> list[str]:
        """Return the cases before `before` that match an id, a stage, a case's name or a
        pattern."""
        ids = list(self.entries)
        ids = ids[: ids.index(before)] if before in ids else ids
        names = {label: (label, *label.split("/")) for label in ids}
        found = [label for label in names if any(fnmatchcase(n, pattern) for n in names[label])]
        if not found:
            known = {name: None for spellings in names.values() for name in spellings}
            self.faults.append((where, unknown("earlier case or stage", pattern, known)))
        return found

    def _narrowed(self, own: Rubric) -> tuple[RubricEntry, ...]:
        """Apply `only`, `without` and `hide`, and sort the cases by stage."""

        def named(key: str) -> set[str]:
            return {n for pattern in getattr(own, key) for n in self._earlier(pattern, (key,))}

        chosen = named("only") | self.listed if own.only else set(self.entries)
        twins = {self.entries[name].twin for name in chosen}
        gone, hidden = named("without"), named("hide")
        kept = {
            name: replace(entry, hidden=entry.hidden or name in hidden)
            for name, entry in self.entries.items()
            if (name in chosen or name in twins) and name not in gone
        }
        for entry in (entry for entry in kept.values() if entry.twin):
            if entry.twin not in kept:
                self.faults.append((("without",), f"{entry.id} needs its twin {entry.twin}"))
            elif kept[entry.twin].hidden and not entry.hidden:
                complaint = f"{entry.id} would give away its hidden twin {entry.twin}; hide both"
                self.faults.append((("hide" if hidden else "stages",), complaint))
        if not sum(entry.points for entry in kept.values()) and not self.faults:
            self.faults.append(((), "there are no points to earn; keep a case that has some"))
        stages = list(dict.fromkeys(entry.stage for entry in kept.values()))
        return tuple(sorted(kept.values(), key=lambda entry: stages.index(entry.stage)))
