"""Where found specs are kept. The folder is the user's, and may hold anything."""

from itertools import count
from pathlib import Path


def save(text: str, folder: Path, stem: str) -> Path:
    """No file is ever replaced. One that has this very text already is the one that is meant."""
    folder.mkdir(parents=True, exist_ok=True)
    data = text.encode()
    for number in count(1):
        path = folder / (f"{stem}.yaml" if number == 1 else f"{stem}-{number}.yaml")
        try:
            with path.open("xb") as file:
                file.write(data)
        except FileExistsError:
            if not (path.is_file() and path.read_bytes() == data):
                continue
        break
    return path
