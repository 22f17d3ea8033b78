"""One file of a scenario as assembly, with about a line for each definition and each use.

In a program that shows its tags, each use ends in `show`, which appends a character to a buffer.
`main` writes the buffer out, with a space for each zero.
"""

from collections.abc import Iterator
from dataclasses import replace

from linkspec.generate.contents import fragments_of, places_of
from linkspec.generate.scenario import Definition, File, Scenario, Sort, Use, sort_of
from linkspec.generate.snippets import Snippets, snippets_of

_TYPES = {Sort.FUNCTION: "function", Sort.VARIABLE: "object", Sort.THREAD_LOCAL: "tls_object"}


def source(scenario: Scenario, file: File) -> str:
    cpu = snippets_of(scenario.arch)
    shows = scenario.shows_tags and file in scenario.called
    lines = _declarations(file)
    body = [_use(cpu, file, use, shows) for use in file.uses]
    if file is scenario.main:
        call = cpu.way("", Sort.FUNCTION).code
        body += [call.format(s=f"use_{other.name}") for other in scenario.called[1:]]
    if file is scenario.main and shows:
        lines += _function("main", [cpu.showing.open, *body, *cpu.showing.close])
    elif file is scenario.main or body or file.is_called:
        name = "main" if file is scenario.main else f"use_{file.name}"
        lines += _function(name, [*cpu.function.enter, *body, *cpu.function.leave])
    for definition in file.definitions:
        lines += _definition(cpu, file, definition)
    lines += [fragments_of(cpu.name)[each.kind].format(tag=each.tag) for each in file.fragments]
    return _with_macros(cpu, lines or ["# Nothing."])


def tls_source(cpu: Snippets) -> str:
    return _with_macros(cpu, _function(cpu.arch.tls_get_addr, [cpu.tls_get_addr]))


def is_shown(cpu: Snippets, use: Use) -> bool:
    sort = sort_of(use.name)
    return sort is not Sort.LINKER_DEFINED and cpu.way(use.way, sort).gives != "nothing"


def _with_macros(cpu: Snippets, lines: list[str]) -> str:
    text = "".join(f"{line}\n" for line in lines)
    used = (f".macro {name}; {code}; .endm\n" for name, code in cpu.macros.items() if name in text)
    return (f"{cpu.preamble}\n" if cpu.preamble else "") + "".join(used) + text


def _function(name: str, body: list[str]) -> list[str]:
    return [f".globl {name}; .type {name},%function; {name}:", *(f"  {line}" for line in body)]


def _symbol(name: str, version: str) -> str:
    """The assembler's name for a symbol."""
    return f"{name}_{version.lstrip('@')}" if version else name


def _declarations(file: File) -> list[str]:
    words = []
    for use in (use for use in file.all_uses if use.version or not file.definition(use.name)):
        symbol = _symbol(use.name, use.version and f"of_{use.version}")
        if use.weak:
            words.append(f".weak {symbol}")
        if use.visibility:
            words.append(f".{use.visibility} {symbol}")
        if use.version:
            words.append(f".symver {symbol},{use.name}@{use.version}")
    return ["; ".join(dict.fromkeys(words))] if words else []


def _use(cpu: Snippets, file: File, use: Use, shows: bool = False) -> str:
    sort, own = sort_of(use.name), file.definition(use.name)
    if own and own.bind == "local":
        use = replace(use, way=cpu.way(use.way, sort).for_local or use.way)
    way, symbol = cpu.way(use.way, sort), _symbol(use.name, use.version and f"of_{use.version}")
    steps, showing = [way.code.format(s=symbol, sa=_plus(symbol, use.addend))], cpu.showing
    if not (shows and is_shown(cpu, use)):
        return steps[0]
    if way.gives == "address":
        if use.addend and "{sa}" in way.code:
            steps.append(showing.subtract.format(addend=use.addend))
        read = {Sort.FUNCTION: showing.call, Sort.ABSOLUTE: showing.digit}.get(sort, showing.load)
        is_guarded = use.weak and sort is not Sort.ABSOLUTE
        steps.append(showing.unless_zero.format(read=read) if is_guarded else read)
    return "; ".join([*steps, "show"]).replace(":;", ":")


def _plus(symbol: str, addend: int) -> str:
    return f"{symbol}{addend:+}" if addend else symbol


def _definition(cpu: Snippets, file: File, definition: Definition) -> Iterator[str]:
    sort, symbol = sort_of(definition.name), _symbol(definition.name, definition.version)
    bind = "globl" if definition.bind == "unique" else definition.bind
    words = [f".{bind} {symbol}"] if bind in ("globl", "weak") else []
    if definition.visibility:
        words.append(f".{definition.visibility} {symbol}")
    if definition.bind == "common":
        yield "; ".join([*words, f".comm {symbol},{definition.size},{definition.align}"])
        return
    if definition.version:
        words.append(f".symver {symbol},{definition.name}{definition.version},remove")
    if sort is Sort.ABSOLUTE:
        yield "; ".join([*words, f".set {symbol},{definition.value:#x}"])
        return
    kind = "gnu_indirect_function" if definition.is_indirect else _TYPES[sort]
    kind = "gnu_unique_object" if definition.bind == "unique" else kind
    if not definition.is_untyped:
        words.append(f".type {symbol},%{kind}")
    align = max(definition.align, cpu.function.align if sort is Sort.FUNCTION else 1)
    if align > 1:
        words.insert(0, f".balign {align}")
    yield "; ".join([_section(cpu, definition), *words])
    contents = _code(cpu, file, definition) if sort is Sort.FUNCTION else _data(cpu, definition)
    yield f"{symbol}: {'; '.join(contents)}; .size {symbol},.-{symbol}"
    if definition.alias:
        yield f".weak {definition.alias}; .set {definition.alias},{symbol}"


def _section(cpu: Snippets, definition: Definition) -> str:
    name, flags, kind = places_of(cpu.name)[sort_of(definition.name)][definition.place]
    name = name.format(name=definition.name, align=definition.align)
    if definition.group:
        return f'.section {name},"{flags}G",%{kind},{definition.group},comdat'
    if name in (".text", ".data", ".bss"):
        return name
    # One file may hold both kinds of `.odd`, which the assembler has to keep apart.
    unique = ",unique,1" if definition.place == "orphan-zeros" else ""
    return f'.section {name},"{flags}",%{kind}{unique}'


def _code(cpu: Snippets, file: File, definition: Definition) -> list[str]:
    resolver = cpu.function.resolver if definition.is_indirect else ""
    code = [resolver + cpu.function.returning.format(tag=definition.tag)]
    code += (_use(cpu, file, use) for use in definition.refers)
    return [".cfi_startproc", *code, ".cfi_endproc"] if definition.has_frame else code


def _data(cpu: Snippets, definition: Definition) -> list[str]:
    if definition.place.endswith("zeros"):
        return [f".zero {definition.size}"]
    if definition.place == "string":
        return [f'.string "{definition.tag}"']
    if definition.place == "merged":
        return [f".quad '{definition.tag}'"]
    size, tag = definition.size, definition.tag
    pointers = [f"{cpu.word} {_plus(use.name, use.addend)}" for use in definition.refers]
    return [f".fill {size},1,'{tag}'" if size > 1 else f".byte '{tag}'", *pointers]
