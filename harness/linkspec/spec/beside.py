"""A file that a spec names, counting from its own folder."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo

MAX_FILE_SIZE = 64 << 20


def _locate(file: Path, info: ValidationInfo) -> Path:
    found = Path((info.context or {}).get("folder", ""), file).absolute()
    try:
        if not found.is_file():
            raise ValueError(f"there is no file {file}, counting from the spec's folder")
        if found.stat().st_size > MAX_FILE_SIZE:
            raise ValueError(f"{file} has more than {MAX_FILE_SIZE >> 20} MiB")
        found.open("rb").close()
    except OSError as error:
        raise ValueError(f"cannot read {file}: {error.strerror}") from None
    return found


Beside = Annotated[Path, AfterValidator(_locate)]
