"""Finds the one case that a user names, by its file or by the id of a shipped spec."""

import difflib
import os
from pathlib import Path

from linkspec.shipped import SPECS
from linkspec.spec.address import JOIN, split_address, without_suffix
from linkspec.spec.discover import SpecFile, cases_in, is_spec_name, spec_files

_MOST_LISTED = 24


class NoSuchCase(Exception):
    """The name matches no case, or more than one."""


def find_case(name: Path) -> SpecFile:
    """Find a case, preferring a file to an id. A broken file is returned: loading reports it."""
    file = split_address(name)[0]
    if os.path.exists(file) and not file.is_dir():
        return SpecFile(without_suffix(name).name, name)
    shipped = {without_suffix(p).relative_to(SPECS).as_posix(): p for p in spec_files(SPECS)}
    stem, *variants = name.as_posix().split(JOIN)
    if stem in shipped:
        return _pick_variants(stem, cases_in(shipped[stem], SPECS), variants)
    if name.is_dir():
        raise NoSuchCase(f"{name} is a folder, and this command takes one case")
    problem = f"{name} is neither a file nor the id of a shipped spec"
    nearest = _nearest(stem, list(shipped))
    raise NoSuchCase(_listing(f"{problem}. The nearest ids are:", nearest) if nearest else problem)


def _pick_variants(stem: str, cases: list[SpecFile], variants: list[str]) -> SpecFile:
    matching = [case for case in cases if set(variants) <= set(split_address(case.path)[1])]
    if len(matching) == 1:
        return matching[0]
    given = JOIN.join([stem, *variants])
    if matching:
        lead = f"{given} has {len(matching)} cases. Name one of them:"
        raise NoSuchCase(_listing(lead, [case.id for case in matching]))
    ids = [case.id for case in cases]
    if len(ids) > _MOST_LISTED:
        ids = difflib.get_close_matches(given, ids, n=len(ids), cutoff=0)
    raise NoSuchCase(_listing(f"there is no case {given}. That spec has:", ids))


def _nearest(wanted: str, ids: list[str]) -> list[str]:
    """Suggest ids: the specs of the folder `wanted`, or else ids that contain or resemble it."""
    if in_area := [each for each in ids if each.startswith(f"{wanted}/")]:
        return in_area
    path = Path(wanted)
    last = path.stem if is_spec_name(path.name) else path.name
    holding = sorted((each for each in ids if last in each), key=len)
    return list(dict.fromkeys([*holding, *difflib.get_close_matches(wanted, ids)]))[:5]


def _listing(lead: str, ids: list[str]) -> str:
    lines = ids[:_MOST_LISTED]
    if rest := ids[_MOST_LISTED:]:
        lines.append(f"and {len(rest)} more")
        unseen = _variants(rest) - _variants(ids[:_MOST_LISTED])
        if unseen:
            lines[-1] += f", which also have the variants {', '.join(sorted(unseen))}"
    return "\n  ".join([lead, *lines])


def _variants(ids: list[str]) -> set[str]:
    return {variant for each in ids for variant in each.split(JOIN)[1:]}
