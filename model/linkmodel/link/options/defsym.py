"""`--defsym name=expression`, where the expression is a number, or a symbol plus or minus one."""

import re
from typing import NamedTuple

from linkmodel.link.errors import Unsupported

_NUMBER = r"0[xX][0-9a-fA-F]+|0[0-7]*|[1-9][0-9]*"
_NAME = r"[A-Za-z_.$][\w.$]*"
_FORM = re.compile(rf"({_NAME})=({_NAME})?((?:(?(2)[-+]|-?)(?:{_NUMBER}))?)")


class Assignment(NamedTuple):
    name: str
    symbol: str | None
    number: int


def is_plain_defsym(text: str) -> bool:
    """Any other is read as a linker script is."""
    form = _FORM.fullmatch(text.replace(" ", ""))
    return bool(form and (form[2] or form[3]))


def parse_defsym(text: str) -> Assignment:
    form = _FORM.fullmatch(text.replace(" ", ""))
    if form is None or not is_plain_defsym(text):
        raise Unsupported(f"the expression in --defsym {text}")
    is_octal = re.fullmatch(r"[-+]?0[0-7]+", form[3])
    return Assignment(form[1], form[2], int(form[3] or "0", 8 if is_octal else 0))
