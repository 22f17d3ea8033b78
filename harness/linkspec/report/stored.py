"""Reading a JSON report back.

Whatever has format 1 must open in every later release. So keys may be added and never change their
meaning, unknown ones are ignored, and all but the first few have a default.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from linkspec.report.files import FORMAT
from linkspec.report.record import BadReport, Report

_REPORT = TypeAdapter(Report)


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
    if isinstance(entry, dict) and isinstance(entry.get("relocations"), dict):
        return entry["relocations"] | entry
    return entry
