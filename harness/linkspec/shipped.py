"""The paths of linkspec's own packages, and of the specs and the corpus that ship with it."""

from pathlib import Path

import linkmodel

PACKAGES = {"linkmodel": Path(linkmodel.__path__[0]), "linkspec": Path(__file__).parent}
SPECS = (Path(__file__).parent / "specs").resolve()
CORPUS = (Path(__file__).parent / "corpus").resolve()
RUBRICS = CORPUS / "rubrics"
