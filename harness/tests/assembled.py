"""Small links of assembly, judged as the links of a build are."""

import shlex

from audited import dialect_of
from linkmodel.link.options.command import read_from_disk
from linkspec.backends.auditor import Request
from linkspec.judge.captured import CapturedLink, judge_captured
from linkspec.toolchain.linker import find_linker
from patching import Patch

START = ".text; .globl _start; _start: nop\n"


def assemble(shop, text, cpu="x86_64", start=START):
    """Each part between the bars is an object: a.o, which has the entry point, b.o and so on."""
    for name, part in zip("abc", (start + text).split("|"), strict=False):
        shop.write({f"{name}.s": part + '\n.section .note.GNU-stack, "", @progbits\n'})
        shop.run(f"clang-22 --target={cpu}-linux-gnu -c {name}.s")


def judged(shop, linker, arguments, change=None):
    words, tool = [*shlex.split(arguments), "-o", "app"], find_linker(linker)
    finished = tool.link(words, shop.folder)
    if change:
        (shop / "app").write_bytes(change(Patch((shop / "app").read_bytes())).data)
    link = CapturedLink(
        "app",
        Request(words, shop.folder, read_from_disk),
        finished,
        lambda: read_from_disk(shop / "app"),
        tool,
        lambda arch, choice: dialect_of(linker)(choice),
    )
    return judge_captured(link)


def said(judgement):
    return " ".join(each.message for each in (*judgement.findings, *judgement.reasons))
