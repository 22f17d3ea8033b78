"""The x86-64 assembly that scenarios are made of: ways to reach a symbol, and places to put one."""

from enum import Enum, auto
from typing import NamedTuple

from linkspec.generate.scenario import Sort


class Reach(Enum):
    """What a way needs of its symbol and its module, if the link is to be sound."""

    ANY = auto()
    NEAR = auto()
    """The symbol is, or can be put, in the same module."""
    FIXED = auto()
    """The module is a program that does not move."""
    PROGRAM = auto()
    """The symbol is the program's own."""


class Way(NamedTuple):
    sorts: tuple[Sort, ...]
    reach: Reach
    code: str
    """{s} is the symbol, and {sa} the symbol with the addend."""
    gives: str = "address"
    """What it leaves in %rax: the `address`, the `tag` or `nothing`."""


def _stored(section: str, datum: str, load: str = "mov 1b(%rip),%rax") -> str:
    return f".pushsection {section}; {datum}; .popsection; {load}"


_CALLED, _TLS, _NUMBER = (Sort.FUNCTION,), (Sort.THREAD_LOCAL,), (Sort.ABSOLUTE,)
_PLACED = (Sort.FUNCTION, Sort.VARIABLE, Sort.MARK)
_PLAIN = (*_PLACED, Sort.ABSOLUTE)
_GOT = "lea _GLOBAL_OFFSET_TABLE_(%rip),%rcx"
_WORD = ".balign 8; 1: .quad {sa}"
_THREAD = "add %fs:0,%rax"
_GENERAL = "data16 lea {s}@tlsgd(%rip),%rdi"
_LOCAL = "lea {s}@tlsld(%rip),%rdi"
_DESCRIBED = "call *{s}@tlscall(%rax); " + _THREAD

WAYS = {
    "call": Way(_CALLED, Reach.ANY, "call {s}@PLT", "tag"),
    "got": Way(_PLAIN, Reach.ANY, "mov {s}@GOTPCREL(%rip),%rax"),
    "initial-exec": Way(_TLS, Reach.ANY, "mov {s}@gottpoff(%rip),%rax; " + _THREAD),
    "call-got": Way(_CALLED, Reach.ANY, "call *{s}@GOTPCREL(%rip)", "tag"),
    "jump-got": Way(_CALLED, Reach.ANY, "jmp 2f; 1: jmp *{s}@GOTPCREL(%rip); 2: call 1b", "tag"),
    "call-large": Way(
        _CALLED, Reach.ANY, _GOT + "; movabs ${s}@PLTOFF,%rax; add %rcx,%rax; call *%rax", "tag"
    ),
    "got-high-register": Way(_PLAIN, Reach.ANY, "mov {s}@GOTPCREL(%rip),%r9; mov %r9,%rax"),
    "got-add": Way(_PLAIN, Reach.ANY, "xor %eax,%eax; add {s}@GOTPCREL(%rip),%rax"),
    "got-push": Way(_PLAIN, Reach.ANY, "push {s}@GOTPCREL(%rip); pop %rax"),
    "got-upper-half": Way(_PLACED, Reach.ANY, "mov {s}@GOTPCREL+4(%rip),%eax", "nothing"),
    "got-large": Way(_PLAIN, Reach.ANY, _GOT + "; movabs ${s}@GOT,%rax; mov (%rcx,%rax),%rax"),
    "pointer": Way(_PLAIN, Reach.ANY, _stored(".data", _WORD)),
    "pointer-unaligned": Way(_PLAIN, Reach.ANY, _stored(".data", ".byte 0; 1: .quad {sa}")),
    "pointer-relro": Way(_PLAIN, Reach.ANY, _stored('.data.rel.ro,"aw"', _WORD)),
    "none": Way(_PLACED, Reach.ANY, ".reloc ., R_X86_64_NONE, {s}; nop", "nothing"),
    "lea": Way(_PLACED, Reach.NEAR, "lea {sa}(%rip),%rax"),
    "got-offset": Way(_PLACED, Reach.NEAR, _GOT + "; movabs ${s}@GOTOFF,%rax; add %rcx,%rax"),
    # In the symbol's own section, the assembler would work it out, even for a weak one.
    "distance-64": Way(
        _PLACED,
        Reach.NEAR,
        _stored('.rodata.far,"a"', "1: .quad {sa}-.", "lea 1b(%rip),%rax; add (%rax),%rax"),
    ),
    "size": Way((Sort.VARIABLE,), Reach.NEAR, "mov ${s}@SIZE,%eax", "nothing"),
    "unsigned-32": Way(_PLAIN, Reach.FIXED, "mov ${sa},%eax"),
    "signed-32": Way(_PLAIN, Reach.FIXED, "mov ${sa},%rax"),
    "immediate-64": Way(_PLAIN, Reach.FIXED, "movabs ${sa},%rax"),
    "pointer-constant": Way(_PLAIN, Reach.FIXED, _stored(".rodata", _WORD)),
    "number-16": Way(_NUMBER, Reach.FIXED, "mov ${sa},%ax"),
    "number-8": Way(_NUMBER, Reach.FIXED, "mov ${sa},%al"),
    "number-distance": Way(_NUMBER, Reach.FIXED, "lea {sa}(%rip),%rax"),
    "number-call": Way(_NUMBER, Reach.FIXED, "jmp 1f; call {s}; 1:", "nothing"),
    "local-exec": Way(_TLS, Reach.PROGRAM, "mov %fs:0,%rax; lea {sa}@tpoff(%rax),%rax"),
    "initial-exec-add": Way(_TLS, Reach.ANY, "mov %fs:0,%rax; add {s}@gottpoff(%rip),%rax"),
    "initial-exec-r12": Way(
        _TLS, Reach.ANY, "mov %fs:0,%r12; add {s}@gottpoff(%rip),%r12; mov %r12,%rax"
    ),
    "general-dynamic": Way(
        _TLS, Reach.ANY, _GENERAL + "; .word 0x6666; rex64 call __tls_get_addr@PLT"
    ),
    "general-dynamic-got": Way(
        _TLS, Reach.ANY, _GENERAL + "; .byte 0x66; rex64 call *__tls_get_addr@GOTPCREL(%rip)"
    ),
    "local-dynamic": Way(
        _TLS, Reach.NEAR, _LOCAL + "; call __tls_get_addr@PLT; lea {sa}@dtpoff(%rax),%rax"
    ),
    "descriptor": Way(_TLS, Reach.ANY, "lea {s}@tlsdesc(%rip),%rax; " + _DESCRIBED),
    "descriptor-high-register": Way(
        _TLS, Reach.ANY, "lea {s}@tlsdesc(%rip),%r9; mov %r9,%rax; " + _DESCRIBED
    ),
}
"""The first for each sort is its plainest."""

# A section's name, flags and type. {name} is the symbol's. The first for each sort is its plainest.
PLACES: dict[Sort, dict[str, tuple[str, str, str]]] = {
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
        "large": (".ldata", "awl", "progbits"),
        "string": (".rodata.str1.{align}", "aMS", "progbits,1"),
        "merged": (".rodata.cst8", "aM", "progbits,8"),
    },
    Sort.THREAD_LOCAL: {
        "": (".tdata", "awT", "progbits"),
        "own": (".tdata.{name}", "awT", "progbits"),
        "zeros": (".tbss", "awT", "nobits"),
    },
}

FUNCTION = "mov $'{tag}',%eax; ret"
RESOLVER = "lea 1f(%rip),%rax; ret; 1: "
TAG_IN_FUNCTION, RESOLVER_SIZE = 1, 8

# glibc keeps each module's block in a vector at %fs:8. Its own function would bring in all of libc.
TLS_GET_ADDR = """\
.globl __tls_get_addr; .type __tls_get_addr,@function
__tls_get_addr: mov (%rdi),%rax; shl $4,%rax; add %fs:8,%rax; mov (%rax),%rax; add 8(%rdi),%rax; ret
"""


def _entries(section: str, count: int = 1) -> str:
    """Each entry's function has bytes of its own, so that the audit can tell the order."""
    one = ".text; 1: mov $'{tag}'+%d,%%edx; ret; .section %s,\"aw\"; .balign 8; .quad 1b"
    return "\n".join(one % (256 * number, section) for number in range(count))


def _crowd(each: str, hundreds: str) -> str:
    loops = f".irpc i,{hundreds}; .irpc j,0123456789; .irpc k,0123456789"
    return f"{loops}\n{each.replace('NAME', 'many_{tag}' + _DIGITS)}\n.endr; .endr; .endr"


_DIGITS = r"\i\j\k"
_ARRAYS = (".init_array", ".init_array.200", ".init_array.1000", ".fini_array", ".fini_array.300")
_STRINGS = '.section .rodata.str1.1,"aMS",@progbits,1; .string "shared"; 1: .string "{tag} shared"'
# A section of pointers alone could be nearly anywhere, and the audit would have to try each place.
_POINTER = '; .data; .ascii "points {tag}"; .quad '
_CONSTANT = '.section .rodata.cst8,"aM",@progbits,8; .balign %d; 1: .quad 77' + _POINTER + "1b"
_OWN_CODE = ".section .text.{tag},\"ax\"; 1: mov $'{tag}',%ecx; ret"
_ANNOUNCED = '.section .init_array,"aw"; .balign 8; .quad 1b'

FRAGMENTS = {
    **{name: _entries(name) for name in (*_ARRAYS, ".preinit_array")},
    ".ctors": _entries(".ctors", 2),
    "init": ".section .init,\"ax\"; .balign 8; mov $'{tag}',%edx",
    "string": _STRINGS + _POINTER + "1b",
    "string-middle": _STRINGS + _POINTER + "1b+2",
    "constant": _CONSTANT % 8,
    "constant-aligned": _CONSTANT % 64,
    "debug": '.section .debug_str,"MS",@progbits,1; .string "int"; 1: .string "name {tag}"\n'
    '.section .debug_pubnames,""; .long 1b',
    "set": ".section set,\"aw\"; .byte '{tag}'",
    "set-constant": ".section set,\"a\",@progbits,unique,1; .byte '{tag}'",
    "note": '.section .note.odd,"a",@note; .balign 4; .long 4,4,1; .string "odd"; .long \'{tag}\'',
    "excluded": '.section .private,"e"; .string "excluded {tag}"',
    "empty": '.section .empty,"aw"; .balign 32',
    "unused": '.section .data.unused,"aw"; .string "nothing refers to {tag}"',
    "plain-group": '.section .data.plain,"awG",@progbits,plain; .string "in a plain group {tag}"',
    "link-order": f'{_OWN_CODE}; {_ANNOUNCED}\n.section .meta,"ao",@progbits,.text.{{tag}}; '
    '.string "about {tag}"',
    "exception-table": '.section .text.catch.{tag},"ax"; 1: .cfi_startproc; .cfi_lsda 0x1b,2f; '
    f"mov $7,%ecx; ret; .cfi_endproc; {_ANNOUNCED}\n"
    '.section .gcc_except_table.{tag},"a"; 2: .string "catches {tag}"',
    "unicode": '.text; .globl "größe_{tag}"; "größe_{tag}": mov $\'{tag}\',%esi; ret',
    "mangled": ".text; .weak _ZN5inner1{tag}Ev; _ZN5inner1{tag}Ev: mov $'{tag}',%edi; ret",
    "retained": '.section .data.kept,"awR"; .string "retained {tag}"',
    "tied": '.section .data.tied.{tag},"aw"; 1: .string "tied {tag}"\n'
    ".text; .reloc ., R_X86_64_NONE, 1b; nop",
    "table-reader": '.section .rodata.table,"a"; 2: .ascii "table {tag}"\n'
    + "\n".join(
        f'.section .text.read{at}.{{tag}},"ax"; 1: mov 2b+{at}(%rip),%cl; ret; {_ANNOUNCED}'
        for at in (0, 1)
    ),
    "zeros-and-bytes": '.section .mixed,"aw",@nobits,unique,1; .zero 8\n'
    '.section .mixed,"aw",@progbits,unique,2; .string "bytes {tag}"',
    "string-named": '.section .rodata.str1.1,"aMS",@progbits,1; .globl text_{tag}\n'
    'text_{tag}: .string "{tag}"; .string "shared"' + _POINTER + "text_{tag}+2",
    "local-slot": '.data; mine: .string "mine {tag}"\n'
    ".text; mov $'{tag}',%edx; push mine@GOTPCREL(%rip)",
    "group-of-two": "\n".join(
        f".section .data.{n},\"awG\",@progbits,two,comdat; .globl {n}; {n}: .byte '{{tag}}'"
        for n in ("half_a", "half_b")
    ),
    "many-pointers": ".data; .balign 8; 1: .rept 70; .quad 1b; .endr",
    "many-slots": _crowd(".text; .globl NAME; NAME: push NAME@GOTPCREL(%rip)", "012345"),
    "many-calls": _crowd(".text; .weak NAME; call NAME@PLT", "012"),
}


def way_of(name: str, sort: Sort) -> Way:
    return WAYS[name] if name else next(way for way in WAYS.values() if sort in way.sorts)
