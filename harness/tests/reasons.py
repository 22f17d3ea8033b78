"""The messages of what a check observed, by kind."""

from linkspec.results import FACT_CODES, Code


def disagreements_of(seen):
    return seen.messages(Code.DISAGREEMENT)


def notes_of(seen):
    return seen.messages(*set(Code) - {Code.DISAGREEMENT, *FACT_CODES})
