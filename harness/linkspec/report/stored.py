"""Reads a JSON report.

Every later release must be able to read a report of format 1. So keys may be added but never change
their meaning, unknown keys are ignored, and all but the essential ones have a default.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from linkspec.report.files import FORMAT
from linkspec.report.result import BadReport, Report
from linkspec.results import Code

_REPORT = TypeAdapter(Report)
_CODE_OF_VERDICT = {
    "error": Code.INTERNAL_ERROR,
    "skip": Code.NOT_JUDGED,
    "xfail": Code.KNOWN_FAILURE,
    "xpass": Code.NO_LONGER_FOUND,
}


def read_report(path: Path) -> Report:
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise BadReport(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise BadReport(f"{path} is not JSON: {error}") from None
    if not isinstance(data, dict) or type(data.get("format")) is not int:
        raise BadReport(f"{path} is not a report of linkspec: it has no `format` number")
    if data["format"] != FORMAT:
        raise BadReport(f"{path} has format {data['format']}, and this linkspec reads {FORMAT}")
    try:
        if isinstance(data.get("results"), list):
            data["results"] = [_as_fields(entry) for entry in data["results"]]
        return _REPORT.validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise BadReport(f"{path} is not a report of linkspec: {where}: {first['msg']}") from None


def _as_fields(entry: Any) -> Any:
    """Converts a result's JSON keys to the fields of `Result`. A malformed value is left as it is,
    so that validation reports it."""
    if not isinstance(entry, dict):
        return entry
    if isinstance(entry.get("relocations"), dict):
        entry = entry["relocations"] | entry
    if "causes" in entry:
        return entry | {"reasons": entry["causes"]}
    reasons, notes = entry.get("reasons", []), entry.get("notes", [])
    if not (isinstance(reasons, list) and isinstance(notes, list)):
        return entry
    # In an older report reasons have no codes. Each gets a code that leads to the stored verdict.
    code = _CODE_OF_VERDICT.get(str(entry.get("verdict")), Code.UNCONFIRMED_SPEC)
    if code is Code.NOT_JUDGED and reasons and str(reasons[0]).startswith("the spec is for "):
        code = Code.OTHER_CPU
    causes = [{"code": code, "message": message} for message in reasons]
    return entry | {"reasons": causes + [{"code": Code.NOTE, "message": note} for note in notes]}
