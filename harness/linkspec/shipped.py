"""Where linkspec's code is, and the specs and the corpus that come with it."""

from pathlib import Path

import linkmodel

PACKAGES = {"linkmodel": Path(linkmodel.__path__[0]), "linkspec": Path(__file__).parent}
SPECS = (Path(__file__).parent / "specs").resolve()
CORPUS = (Path(__file__).parent / "corpus").resolve()
RUBRICS = CORPUS / "rubrics"
