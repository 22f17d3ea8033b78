"""A file that a spec or a rubric names, counting from its own folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo

MAX_FILE_SIZE = 64 << 20


def locate(name: Path, info: ValidationInfo, owner: str, file_of: Callable[[Path], Path]) -> Path:
    """`file_of` takes off whatever follows the file's own name, such as a matrix's variants."""
    found = Path((info.context or {}).get("folder", ""), name).absolute()
    try:
        if not (file := file_of(found)).is_file():
            raise ValueError(f"there is no file {name}, counting from the {owner}'s folder")
        if file.stat().st_size > MAX_FILE_SIZE:
            raise ValueError(f"{name} has more than {MAX_FILE_SIZE >> 20} MiB")
        file.open("rb").close()
    except OSError as error:
        raise ValueError(f"cannot read {name}: {error.strerror}") from None
    return found


Beside = Annotated[Path, AfterValidator(lambda name, info: locate(name, info, "spec", Path))]
