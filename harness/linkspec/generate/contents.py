"""For assembly scenarios: the sections in which a symbol can be defined, and the fragments, which
are contents with no global name."""

from functools import cache

from linkspec.generate.scenario import Sort
from linkspec.generate.snippets import Place, snippets_of
from linkspec.generate.themes import ARRAYS

_DIGITS = r"\i\j\k"
_STRINGS = '.section .rodata.str1.1,"aMS",%progbits,1; .string "shared"; 1: .string "{tag} shared"'

UNWANTED = (".private", ".spare")
"""Sections that nothing refers to. The audit allows a linker to keep unused sections, so where the
plan drops one of these, the spec states that it is absent."""


@cache
def places_of(arch: str) -> dict[Sort, dict[str, Place]]:
    """The first for each sort is the default."""
    return {
        Sort.FUNCTION: {
            "": (".text", "ax", "progbits"),
            "own": (".text.{name}", "ax", "progbits"),
            "unlikely": (".text.unlikely.{name}", "ax", "progbits"),
            "orphan": (".code", "ax", "progbits"),
            "retained": (".text.kept.{name}", "axR", "progbits"),
        },
        Sort.VARIABLE: {
            "": (".data", "aw", "progbits"),
            "own": (".data.{name}", "aw", "progbits"),
            "constant": (".rodata", "a", "progbits"),
            "zeros": (".bss", "aw", "nobits"),
            "relro": (".data.rel.ro", "aw", "progbits"),
            "orphan": (".odd", "aw", "progbits"),
            "orphan-zeros": (".odd", "aw", "nobits"),
            **snippets_of(arch).places,
            "string": (".rodata.str1.{align}", "aMS", "progbits,1"),
            "merged": (".rodata.cst8", "aM", "progbits,8"),
        },
        Sort.THREAD_LOCAL: {
            "": (".tdata", "awT", "progbits"),
            "own": (".tdata.{name}", "awT", "progbits"),
            "zeros": (".tbss", "awT", "nobits"),
        },
    }


def _crowd(each: str, hundreds: str) -> str:
    """Repeat a statement 100 times for each digit of `hundreds`, with a new symbol for NAME."""
    loops = f".irpc i,{hundreds}; .irpc j,0123456789; .irpc k,0123456789"
    return f"{loops}\n{each.replace('NAME', 'many_{tag}' + _DIGITS)}\n.endr; .endr; .endr"


@cache
def fragments_of(arch: str) -> dict[str, str]:
    """{tag} is a character that tells two fragments of one kind apart."""
    cpu = snippets_of(arch)
    word, align = cpu.word, f".balign {cpu.arch.word_size}"
    # The text lets the audit find the section, which it could not do from a pointer alone.
    pointer = f'; .data; .ascii "points {{tag}}"; {word} '
    constant = '.section .rodata.cst8,"aM",%progbits,8; .balign ALIGN; 1: .quad 77' + pointer + "1b"
    as_constructor = f'.section .init_array,"aw"; {align}; {word} 1b'

    def tagged(number: int = 0) -> str:
        """Each piece of code gets distinct bytes, so that the audit can locate it."""
        return cpu.idle.number.format(n=f"'{{tag}}'+{256 * number}" if number else "'{tag}'")

    def code(section: str) -> str:
        directive, needed = f'.section {section},"ax"', cpu.function.align
        return f"{directive}; .balign {needed}" if needed > 1 else directive

    def entries(section: str, count: int = 1) -> str:
        entry = f'ret; .section {section},"aw"; {align}; {word} 1b'
        return "\n".join(f".text; 1: {tagged(number)}; {entry}" for number in range(count))

    return {
        **{name: entries(name) for name in (*ARRAYS, ".preinit_array")},
        ".ctors": entries(".ctors", 2),
        "init": f'.section .init,"ax"; .balign 8; {tagged()}',
        "string": _STRINGS + pointer + "1b",
        "string-middle": _STRINGS + pointer + "1b+2",
        "constant": constant.replace("ALIGN", "8"),
        "constant-aligned": constant.replace("ALIGN", "64"),
        "debug": '.section .debug_str,"MS",%progbits,1; .string "int"; 1: .string "name {tag}"\n'
        '.section .debug_pubnames,""; .long 1b',
        "set": ".section set,\"aw\"; .byte '{tag}'",
        "set-constant": ".section set,\"a\",%progbits,unique,1; .byte '{tag}'",
        "note": '.section .note.odd,"a",%note; .balign 4; .long 3,4,1; .ascii "Go\\0\\0"; '
        ".long '{tag}'",
        "excluded": '.section .private,"e"; .string "excluded {tag}"',
        "empty": '.section .empty,"aw"; .balign 32',
        "unused": '.section .data.unused,"aw"; .string "nothing refers to {tag}"',
        "spare": '.section .spare,"a"; .string "spare {tag}"',
        "stack-request": '.section .note.GNU-stack,"x",%progbits',
        "unused-frame": f"{code('.text.idle.{tag}')}; .cfi_startproc; {tagged(5)}; ret; "
        f".cfi_endproc\n{code('.text.framed.{tag}')}; 1: .cfi_startproc; {tagged(6)}; ret; "
        f".cfi_endproc; {as_constructor}",
        "plain-group": '.section .data.plain,"awG",%progbits,plain; '
        '.string "in a plain group {tag}"',
        "link-order": f"{code('.text.{tag}')}; 1: {tagged(2)}; ret; {as_constructor}\n"
        '.section .meta,"ao",%progbits,.text.{tag}; .string "about {tag}"',
        "exception-table": f"{code('.text.catch.{tag}')}; 1: .cfi_startproc; .cfi_lsda 0x1b,2f; "
        f"{cpu.idle.number.format(n=7)}; ret; .cfi_endproc; {as_constructor}\n"
        '.section .gcc_except_table.{tag},"a"; 2: .string "catches {tag}"',
        "unicode": f'.text; .globl "größe_{{tag}}"; "größe_{{tag}}": {tagged(3)}; ret',
        "mangled": f".text; .weak _ZN5inner1{{tag}}Ev; _ZN5inner1{{tag}}Ev: {tagged(4)}; ret",
        "retained": '.section .data.kept,"awR"; .string "retained {tag}"',
        "tied": '.section .data.tied.{tag},"aw"; 1: .string "tied {tag}"\n'
        f".text; .reloc ., {cpu.arch.relocation_name(0)}, 1b; nop",
        "table-reader": '.section .rodata.table,"a"; 2: .ascii "table {tag}"\n'
        + "\n".join(
            f"{code(f'.text.read{at}.{{tag}}')}; 1: {cpu.idle.read.format(s=f'2b+{at}')}; ret; "
            + as_constructor
            for at in (0, 1)
        ),
        "zeros-and-bytes": '.section .mixed,"aw",%nobits,unique,1; .zero 8\n'
        '.section .mixed,"aw",%progbits,unique,2; .string "bytes {tag}"',
        "string-named": '.section .rodata.str1.1,"aMS",%progbits,1; .globl text_{tag}\n'
        'text_{tag}: .string "{tag}"; .string "shared"' + pointer + "text_{tag}+2",
        "local-slot": '.section .data.mine,"aw"; mine: .string "mine {tag}"\n'
        f".text; {tagged()}; {cpu.idle.slot.format(s='mine')}",
        "group-of-two": "\n".join(
            f".section .data.{n},\"awG\",%progbits,two,comdat; .globl {n}; {n}: .byte '{{tag}}'"
            for n in ("half_a", "half_b")
        ),
        "many-pointers": f".data; {align}; 1: .rept 70; {word} 1b; .endr",
        "many-slots": _crowd(
            f".text; .globl NAME; NAME: {cpu.idle.slot.format(s='NAME')}", "012345"
        ),
        "many-calls": _crowd(
            f".text; .weak NAME; {cpu.way('', Sort.FUNCTION).code.format(s='NAME')}", "012"
        ),
        **cpu.fragments,
    }
