"""Where the specs and the corpus that come with linkspec are."""

from pathlib import Path

SPECS = (Path(__file__).parent / "specs").resolve()
CORPUS = (Path(__file__).parent / "corpus").resolve()
