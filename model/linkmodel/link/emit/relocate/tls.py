"""Thread-local storage, or TLS: variables of which each thread has its own copy.

    __thread int x = 1;     in .tdata
    __thread int y;         in .tbss

Such a variable has no single address, so no relocation can supply one. The linker joins `.tdata`
and `.tbss` into a *template*, which the PT_TLS segment describes. At run time each thread gets a
*block* for each module, which starts as a copy of that module's template. What the linker does know
is the variable's offset in the block: 0 for `x`, and 4 for `y`.

So code must find the current thread's block. It starts from the *thread pointer*, TP, which on
x86-64 is the base of the %fs segment. The blocks of the modules that are loaded at start-up lie at
fixed distances from TP, with the program's nearest. On x86 they are below it (see `load/tls.py`):

    ... | libb.so | liba.so | program: x y | TP

A library that is loaded later, with `dlopen`, may get its block from anywhere. The compiler chooses
one of four *access models*, by how much it knows about the variable. The more it knows, the faster
the code:

*Local exec* is for a program's own variables. The linker knows the size of the program's block, so
it knows the offset from TP. If `x` and `y` are the only variables, `x` is at TP - 8:

    mov %fs:-8, %eax               R_X86_64_TPOFF32

*Initial exec* is for a variable in any module that is loaded at start-up. Its offset from TP is the
same in every thread, but only the loader knows it. The loader stores it in a GOT slot:

    mov x@gottpoff(%rip), %rax     R_X86_64_GOTTPOFF; the slot gets R_X86_64_TPOFF64
    mov %fs:(%rax), %eax

*General dynamic* works for any variable. Two GOT slots hold the module's id and the offset in its
block. The loader's function `__tls_get_addr` takes their address, and returns the variable's:

    lea x@tlsgd(%rip), %rdi        R_X86_64_TLSGD; the slots get DTPMOD64 and DTPOFF64
    call __tls_get_addr

*Local dynamic* is for variables of the same module as the code. One such call, with an offset of
zero, finds the module's block. The code then adds each variable's offset, which the linker knows.

A *TLS descriptor* is a faster form of the dynamic models. Its two slots hold a function that the
loader chooses and an argument for it. The function returns the variable's offset from TP.

The rule is that every model must reach the same variable (rule relocation.tls). As for addresses,
the linker stores each number that it knows, and leaves a dynamic relocation for the others:

    the number                     the linker knows it if
    the offset in the block        the symbol is not preemptible
    the offset from TP             that holds, and the output is a program
    the module's id                the same; the program's id is always 1

Code that was compiled with -fPIC may end up in a program, where the linker knows more than the
compiler did. It then rewrites the dynamic models as the exec models (`relax.py`).

In the names below, TP means an offset from the thread pointer, and DTP an offset in a block. Try
`linkspec explain relocations/thread-local-in-a-program`, and then
`linkspec explain relocations/thread-local-in-a-library`.
"""

from linkmodel.link.emit.places import Distance, Place, Value, constant
from linkmodel.link.emit.references import TLS_START
from linkmodel.link.emit.relocate.words import import_symbol
from linkmodel.link.emit.state import DTP_ORIGIN, THREAD_POINTER, Link
from linkmodel.link.symbols import Kind, ResolvedSymbol

_PROGRAM_MODULE = 1
"""The module id of the program, as `__tls_get_addr` takes it."""


def tls_offset(link: Link, target: ResolvedSymbol, origin: str, addend: int = 0) -> Value:
    """The variable's offset from `origin`: the thread pointer, or the start of the block."""
    if target.definition.kind is Kind.UNDEFINED:
        return constant(addend)  # It is an undefined weak symbol, which code must not use.
    return Distance(link.address_of(target).plus(addend), link.linker_symbol(origin))


def store_tp_offset(link: Link, place: Place, target: ResolvedSymbol, addend: int = 0) -> None:
    """Initial exec: fills a word with the variable's offset from the thread pointer."""
    type = link.plan.arch.dynamic.tls_tp_offset
    if link.plan.command.is_program and not target.preemptible:
        link.store_offset_later(place, tls_offset(link, target, THREAD_POINTER, addend))
    else:
        store_by_loader(link, place, type, target, addend)


def tls_distance(link: Link, target: ResolvedSymbol, end: str, addend: int = 0) -> Value:
    """The negated offset, from the variable to `end`. Only i386 has relocations for this."""
    if target.definition.kind is Kind.UNDEFINED:
        return constant(addend)
    return Distance(link.linker_symbol(end).plus(addend), link.address_of(target))


def store_tp_distance(link: Link, place: Place, target: ResolvedSymbol, addend: int = 0) -> None:
    """As `store_tp_offset`, but the offset is negated."""
    type = link.plan.arch.loading.negated_tp_offset
    assert type is not None
    if target.preemptible:
        import_symbol(link, place, type, target, addend)
    elif link.plan.command.is_program:
        link.store_later(place, tls_distance(link, target, THREAD_POINTER, addend))
    else:
        link.add_dynamic_relocation(place, type, tls_distance(link, target, TLS_START, addend))


def store_dtp_offset(link: Link, place: Place, target: ResolvedSymbol, addend: int = 0) -> None:
    """The dynamic models: fills a word with the variable's offset in its module's block."""
    if target.preemptible:
        import_symbol(link, place, link.plan.arch.dynamic.tls_dtp_offset, target, addend)
    else:
        link.store_later(place, tls_offset(link, target, DTP_ORIGIN, addend))


def store_module(link: Link, place: Place, target: ResolvedSymbol | None) -> None:
    """The dynamic models: fills a word with the id of the target's module. None means this one."""
    type = link.plan.arch.dynamic.tls_module
    if target and target.preemptible:
        import_symbol(link, place, type, target)
    elif link.plan.command.is_program:
        link.store_later(place, constant(_PROGRAM_MODULE))
    else:
        link.add_dynamic_relocation(place, type, constant(0))


def store_by_loader(
    link: Link, place: Place, type: int, target: ResolvedSymbol, addend: int = 0
) -> None:
    """Adds a dynamic relocation for a thread-local variable. It gives the variable's name if that
    is preemptible, and otherwise its offset in this module's block."""
    if target.preemptible:
        import_symbol(link, place, type, target, addend)
    else:
        link.add_dynamic_relocation(place, type, tls_offset(link, target, TLS_START, addend))
