"""Recognises the random file names that build tools make up in each run."""

import re
import tempfile
from pathlib import Path

DRIVERS_OBJECT = re.compile(r"(.*/)?(cc\w{6}(\.\w+)*|[^/]*-[0-9a-f]{6}|go-link-\d+/[^/]+)\.o")
"""The path of an object that gcc, clang or go has made for just one link."""

_RANDOM_PARTS = {
    "gcc": r"(?<=\bcc)[0-9A-Za-z]{6}(?=(\.\w+)*\.o\b)",
    "clang": r"(?<=-)[0-9a-f]{6}(?=\.o\b)",
    "rustc": r"(?<=\brustc)\w{6}(?=/)|(?<=\.)[0-9a-z]{7}(?=\.rcgu\.o\b)",
    "cargo": r"(?<=-)[0-9a-f]{16}\b",
    "go": r"(?<=\bgo-build)\d+|(?<=\bgo-link-)\d+",
    "cmake": r"(?<=\bTryCompile-)\w{6}|(?<=\bcmTC_)[0-9a-f]{5}",
    "mktemp": r"(?<=\btmp\.)\w{10}\b",
    "meson": r"(?<=\btmp)\w{8}(?=/)",
}


def without_temporaries(text: str, here: Path) -> str:
    """Mask random names and the build's folder `here`, so that the text is the same in any run."""
    places = {f"{folder}/": "<tmp>/" for folder in (tempfile.gettempdir(), "/tmp", "/var/tmp")}
    places[f"{here}/"] = ""
    longest_first = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    text = re.sub(rf"(?<![\w./])({longest_first})", lambda found: places[found[0]], text)
    text = re.sub(r"<tmp>/[^/\s]+/", "<tmp>/<random>/", text)
    return re.sub("|".join(_RANDOM_PARTS.values()), "<random>", text)
