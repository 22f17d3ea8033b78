"""Split stacks: code from `-fsplit-stack` runs on a small stack, which it extends on demand.

Each such function first compares the stack pointer with a limit, and calls `__morestack` if it is
short of room. Ordinary code makes no such test. So where a function refers to ordinary code, gold
and lld change its test to ask for much more room, and its call to one of `__morestack_non_split`.
GNU ld and mold change nothing. An object says in an empty section that it was compiled so.
"""

from collections.abc import Iterator

from linkmodel.formats.elf.abi import EM, STT
from linkmodel.formats.elf.file import ElfFile, Section
from linkmodel.link.errors import LinkError, bad_input
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan, SplitStackFunction

MORE_STACK, MORE_STACK_NON_SPLIT = "__morestack", "__morestack_non_split"
_NOTE, _SOME_ARE_NOT = ".note.GNU-split-stack", ".note.GNU-no-split-stack"
_LANDING_PADS = (b"\xf3\x0f\x1e\xfa", b"\xf3\x0f\x1e\xfb")
# How the test starts: with a `cmp`, or with a `lea` for a large frame. Four more bytes follow.
_TESTS: dict[int, tuple[bytes, ...]] = {
    EM.X86_64: (b"\x64\x48\x3b\x24\x25", b"\x4c\x8d\x94\x24", b"\x4c\x8d\x9c\x24"),
    EM.I386: (b"\x65\x3b\x25", b"\x8d\x8c\x24", b"\x8d\x94\x24"),
}


def _has(file: ElfFile, name: str) -> bool:
    return any(section.name == name for section in file.sections)


def callers_of_ordinary_code(plan: Plan) -> dict[Section, list[SplitStackFunction]]:
    split = {file.name for file in plan.objects if _has(file, _NOTE)}
    callers: dict[Section, list[SplitStackFunction]] = {}
    for file in (file for file in plan.objects if file.name in split):
        targets = plan.targets[file]
        for symbol in file.symbols:
            section = file.section_of(symbol)
            if symbol.type != STT.FUNC or not section or section not in plan.live:
                continue
            span = range(symbol.value, symbol.value + symbol.size)
            used = (targets[r.symbol] for r in section.relocations if r.offset in span)
            others = (t.definition for t in used if not t.name.startswith(MORE_STACK))
            if any(each.type == STT.FUNC and each.file not in split for each in others):
                function = SplitStackFunction(symbol.name, span, _test(plan, section, symbol.value))
                callers.setdefault(section, []).append(function)
    return callers


def _test(plan: Plan, section: Section, start: int) -> tuple[int, int] | None:
    """The start and end of the instruction that tests the stack, if the function starts with
    one."""
    if section.data.startswith(_LANDING_PADS, start):
        start += len(_LANDING_PADS[0])
    forms = (f for f in _TESTS.get(plan.arch.machine, ()) if section.data.startswith(f, start))
    return next(((start, start + len(form) + 4) for form in forms), None)


def check_split_stacks(plan: Plan) -> Iterator[LinkError]:
    """A linker that changes such functions refuses the link if it cannot."""
    is_split = {_has(file, _NOTE) for file in plan.objects}
    if plan.command.output is Output.RELOCATABLE and len(is_split) > 1:
        yield bad_input("-r cannot join objects with and without split stacks").permitted()
    helper = plan.symbols.get(MORE_STACK_NON_SPLIT)
    if True in is_split and not (helper and helper.definition.is_in_output):
        yield bad_input(f"there are split stacks, but no {MORE_STACK_NON_SPLIT}").permitted()
    for section, functions in plan.split_stacks.items():
        for function in functions:
            if not (function.test or _has(plan.live[section], _SOME_ARE_NOT)):
                message = f"{function.name} in {section} does not start with a split-stack prologue"
                yield bad_input(message).permitted()
