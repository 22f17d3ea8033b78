"""One file of a scenario as x86-64 assembly, with about a line for each definition and each use.

In a program that shows its tags, each use ends in `show`, which appends %al to a buffer at %rbx.
`main` writes the buffer out, with a space for each zero.
"""

from collections.abc import Iterator
from dataclasses import replace

from linkspec.generate.scenario import Definition, File, Scenario, Sort, Use, sort_of
from linkspec.generate.x86_64 import FRAGMENTS, FUNCTION, PLACES, RESOLVER, way_of

_SHOW = ".macro show; or $' ',%al; mov %al,(%rbx); inc %rbx; .endm"
_OPEN = "sub $248,%rsp; mov %rsp,%rbx"
_WRITE = (
    "mov %rbx,%rdx; sub %rsp,%rdx; mov %rsp,%rsi; mov $1,%edi; mov $1,%eax; syscall  # write",
    "add $248,%rsp; xor %eax,%eax; ret",
)
_READ = {Sort.FUNCTION: "call *%rax", Sort.ABSOLUTE: "and $7,%al; or $'0',%al"}
_TYPES = {Sort.FUNCTION: "function", Sort.VARIABLE: "object", Sort.THREAD_LOCAL: "tls_object"}


def source(scenario: Scenario, file: File) -> str:
    shows = scenario.shows_tags and file in scenario.called
    lines = [_SHOW] if shows and file.uses else []
    lines += _declarations(file)
    body = [_use(file, use, shows) for use in file.uses]
    if file is scenario.main:
        body += [f"call use_{other.name}@PLT" for other in scenario.called[1:]]
        lines += _function("main", [_OPEN, *body, *_WRITE] if shows else [*body, "ret"])
    elif body or file.is_called:
        lines += _function(f"use_{file.name}", [*body, "ret"])
    for definition in file.definitions:
        lines += _definition(file, definition)
    lines += [FRAGMENTS[each.kind].format(tag=each.tag) for each in file.fragments]
    return "\n".join(lines or ["# Nothing."]) + "\n"


def is_shown(use: Use) -> bool:
    sort = sort_of(use.name)
    return sort is not Sort.MARK and way_of(use.way, sort).gives != "nothing"


def _function(name: str, body: list[str]) -> list[str]:
    return [f".globl {name}; .type {name},@function; {name}:", *(f"  {line}" for line in body)]


def _symbol(name: str, version: str) -> str:
    """What the assembler knows it by."""
    return f"{name}_{version.lstrip('@')}" if version else name


def _declarations(file: File) -> list[str]:
    words = []
    for use in (use for use in file.all_uses if use.version or not file.definition(use.name)):
        symbol = _symbol(use.name, use.version and f"of_{use.version}")
        words += [f".weak {symbol}"] * use.weak
        words += [f".{use.visibility} {symbol}"] * bool(use.visibility)
        words += [f".symver {symbol},{use.name}@{use.version}"] * bool(use.version)
    return ["; ".join(dict.fromkeys(words))] if words else []


def _use(file: File, use: Use, shows: bool = False) -> str:
    sort, own = sort_of(use.name), file.definition(use.name)
    if use.way == "got-large" and own and own.bind == "local":
        use = replace(use, way="got")  # GNU as would ask for the section's slot, plus an offset.
    way, symbol = way_of(use.way, sort), _symbol(use.name, use.version and f"of_{use.version}")
    steps = [way.code.format(s=symbol, sa=_plus(symbol, use.addend))]
    if not (shows and is_shown(use)):
        return steps[0]
    if way.gives == "address":
        steps += [f"sub ${use.addend},%rax"] * (bool(use.addend) and "{sa}" in way.code)
        read = _READ.get(sort, "mov (%rax),%al")
        is_guarded = use.weak and sort is not Sort.ABSOLUTE
        steps.append(f"test %rax,%rax; jz 3f; {read}; 3:" if is_guarded else read)
    return "; ".join([*steps, "show"]).replace(":;", ":")


def _plus(symbol: str, addend: int) -> str:
    return f"{symbol}{addend:+}" if addend else symbol


def _definition(file: File, definition: Definition) -> Iterator[str]:
    sort, symbol = sort_of(definition.name), _symbol(definition.name, definition.version)
    bind = "globl" if definition.bind == "unique" else definition.bind
    marks = [f".{bind} {symbol}"] * (bind in ("globl", "weak"))
    marks += [f".{definition.visibility} {symbol}"] * bool(definition.visibility)
    if definition.bind == "common":
        yield "; ".join([*marks, f".comm {symbol},{definition.size},{definition.align}"])
        return
    if definition.version:
        marks.append(f".symver {symbol},{definition.name}{definition.version},remove")
    if sort is Sort.ABSOLUTE:
        yield "; ".join([*marks, f".set {symbol},{definition.value:#x}"])
        return
    kind = "gnu_indirect_function" if definition.is_indirect else _TYPES[sort]
    kind = "gnu_unique_object" if definition.bind == "unique" else kind
    marks += [f".type {symbol},@{kind}"] * (not definition.is_untyped)
    align = [f".balign {definition.align}"] * (definition.align > 1)
    yield "; ".join([_section(definition), *align, *marks])
    contents = _code(file, definition) if sort is Sort.FUNCTION else _data(definition)
    yield f"{symbol}: {'; '.join(contents)}; .size {symbol},.-{symbol}"
    if definition.alias:
        yield f".weak {definition.alias}; .set {definition.alias},{symbol}"


def _section(definition: Definition) -> str:
    name, flags, kind = PLACES[sort_of(definition.name)][definition.place]
    name = name.format(name=definition.name, align=definition.align)
    if definition.group:
        return f'.section {name},"{flags}G",@{kind},{definition.group},comdat'
    if name in (".text", ".data", ".bss"):
        return name
    # One file may hold both kinds of `.odd`, which the assembler has to keep apart.
    return f'.section {name},"{flags}",@{kind}' + ",unique,1" * (definition.place == "orphan-zeros")


def _code(file: File, definition: Definition) -> list[str]:
    code = [RESOLVER * definition.is_indirect + FUNCTION.format(tag=definition.tag)]
    code += (_use(file, use) for use in definition.refers)
    return [".cfi_startproc", *code, ".cfi_endproc"] if definition.has_frame else code


def _data(definition: Definition) -> list[str]:
    if definition.place.endswith("zeros"):
        return [f".zero {definition.size}"]
    if definition.place == "string":
        return [f'.string "{definition.tag}"']
    if definition.place == "merged":
        return [f".quad '{definition.tag}'"]
    size, tag = definition.size, definition.tag
    pointers = [f".quad {_plus(use.name, use.addend)}" for use in definition.refers]
    return [f".fill {size},1,'{tag}'" if size > 1 else f".byte '{tag}'", *pointers]
