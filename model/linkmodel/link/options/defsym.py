"""The plain form of `--defsym name=expression`: an optional symbol, plus or minus some numbers."""

import re
from typing import NamedTuple

from linkmodel.link.errors import Unsupported

_NUMBER = r"(?:0[xX][0-9a-fA-F]+|0[0-7]*|[1-9][0-9]*)"
_NAME = r"[A-Za-z_.$][\w.$]*"
_FORM = re.compile(rf"({_NAME})=(?:({_NAME})|(-?{_NUMBER}))((?:[-+]{_NUMBER})*)")


class Assignment(NamedTuple):
    name: str
    symbol: str | None
    number: int


def is_plain_defsym(text: str) -> bool:
    """Whether it has the plain form. Any other is parsed as an assignment in a linker script."""
    return bool(_FORM.fullmatch(text.replace(" ", "")))


def parse_defsym(text: str) -> Assignment:
    form = _FORM.fullmatch(text.replace(" ", ""))
    if form is None:
        raise Unsupported(f"the expression in --defsym {text}")
    terms = re.findall(rf"[-+]?{_NUMBER}", (form[3] or "") + form[4])
    numbers = (int(term, 8 if re.fullmatch(r"[-+]?0[0-7]+", term) else 0) for term in terms)
    return Assignment(form[1], form[2], sum(numbers))
