"""Tests whether a linker supports the script constructs that some linkers lack.

If a linker accepts a construct in a small sample script, that construct does not excuse its refusal
of a larger script. A construct with no sample here always excuses a refusal, because linkers also
differ on where it may appear.
"""

import os
from dataclasses import replace
from typing import Any

from linkmodel.link.plan import Plan
from linkmodel.link.script.refusals import rare_constructs
from linkspec.judge.control.links import OptionControl
from linkspec.toolchain.linker import Linker

_TEXT = ".text : { *(.text) }"


def _sections(body: str) -> str:
    return f"SECTIONS {{ . = 0x400000; {body} }}"


def _command(text: str) -> str:
    return f"{text} {_sections(_TEXT)}"


def _rule(text: str) -> str:
    return _sections(f".text : {{ {text} }}")


_REGION = "MEMORY { rom : ORIGIN = 0x400000, LENGTH = 1M }"
_SWITCHES = ("FORCE_COMMON_ALLOCATION", "FORCE_GROUP_ALLOCATION")
_OPERATORS = ("-=", "*=", "/=", "<<=", ">>=", "&=", "|=", "^=")
_TYPES = ("INFO", "COPY", "OVERLAY", "DSECT", "READONLY")
SAMPLES = {
    **{switch: _command(switch) for switch in _SWITCHES},
    **{sign: _command(f"n = 8; n {sign} 2;") for sign in _OPERATORS},
    **{name: _sections(f"{_TEXT} n = {name}(8);") for name in ("BLOCK", "NEXT", "LOG2CEIL")},
    **{name: _rule(f"*({name}(.text))") for name in ("SORT_NONE", "REVERSE")},
    **{name: _command(f"{name}(.text .data)") for name in ("NOCROSSREFS", "NOCROSSREFS_TO")},
    **{
        f"the section type {kind}": _sections(f"{_TEXT} .other ({kind}) : {{ LONG(1) }}")
        for kind in _TYPES
    },
    "^": _command("n = 8 ^ 2;"),
    "a plus sign before a value": _command("n = +8;"),
    "LD_FEATURE": _command('LD_FEATURE("SANE_EXPR")'),
    "VERSION": _command("VERSION { { global: *; }; }"),
    "REGION_ALIAS": f'{_REGION} REGION_ALIAS("code", rom) SECTIONS {{ {_TEXT} > code }}',
    "ENTRY inside SECTIONS": _sections(f"ENTRY(_start) {_TEXT}"),
    "ALIGN_WITH_INPUT": _sections(".text : ALIGN_WITH_INPUT { *(.text) }"),
    "OVERLAY": _sections(f"{_TEXT} OVERLAY 0x500000 : {{ .a {{ *(.a) }} .b {{ *(.b) }} }}"),
    "INSERT": "SECTIONS { .other : { LONG(1) } } INSERT AFTER .text",
    "SQUAD": _rule("*(.text) SQUAD(1)"),
    "SORT of files": _rule("SORT(*)(.text)"),
    "EXCLUDE_FILE before a file pattern": _rule("EXCLUDE_FILE(other.o) *(.text)"),
    "a pattern for an archive's members": _rule("*other.a:*(.text) *(.text)"),
    "a comma between patterns": _rule("*(.text, .text.*)"),
}
"""For each name in `Script.extensions`, a script that has that construct and no other rare one."""


def without_known_constructs(linker: Linker, plan: Any) -> Any:
    """Return the plan without the permitted errors for constructs that this linker supports."""
    if not isinstance(plan, Plan):
        return plan
    control = OptionControl(linker.link, plan.arch, plan.command)
    # The samples are passed with -T. gold accepts fewer constructs in a script that is passed as an
    # ordinary input, so a sample proves nothing about such a script.
    inputs = {os.path.normpath(each.name) for each in plan.command.inputs if not each.is_script}
    files = {n: where.rpartition(":")[0] for n, where in plan.script.source.extensions.items()}
    rare = [(name, e) for name, e in rare_constructs(plan).items() if files[name] not in inputs]
    known = [e for name, e in rare if name in SAMPLES and control.works(script=SAMPLES[name])]
    return replace(plan, permitted_errors=tuple(e for e in plan.permitted_errors if e not in known))
