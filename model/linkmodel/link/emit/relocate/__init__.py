"""Relocation: filling in the addresses that the compiler could not know.

A compiler sees one file, so it leaves a blank *field* wherever it needs an address. A *relocation*
gives the field's place P, a symbol S, an addend A and a type, which stands for a formula:

    int n;
    int *p = &n;                  .quad 0              R_X86_64_64     S + A
    int get(void) { return n; }   mov 0(%rip), %eax    R_X86_64_PC32   S + A - P, with A = -4

Say that the layout puts `n` at 0x404010, and the field of the `mov` at 0x401002. The linker stores
0x404010 in `p`, and 0x404010 - 4 - 0x401002 = 0x300a in the `mov`. A value that does not fit its
field is an error. `arch/table.py` explains the formulas, and why that addend is -4.

That is all that a program at a fixed address needs. But a PIE or a shared library is loaded at a
base address that the linker does not know, and a *preemptible* symbol may turn out to be in another
module. The rule is that the linker fills in a field only if its value is the same in every run.
Otherwise it leaves a *dynamic relocation*, which tells the loader to do it:

    the symbol is                    a pointer, S + A           a distance, S + A - P
    in this module, which is fixed   the linker fills it in     the linker fills it in
    in this module, which can move   the loader adds the base   the linker fills it in
    preemptible                      the loader looks it up     an error: "recompile with -fPIC"

The loader should not patch code, because a patched page is no longer shared between processes. So
position-independent code uses only distances. It reaches a preemptible symbol through a table at a
known distance: the GOT for an address (`got.py`), and the PLT for a call (`plt.py`). A program has
two more ways to avoid the error: a copy relocation (`copies.py`) and a canonical PLT entry.

`scan.py` makes these decisions before the layout, and `words.py` has the column for pointers.
`apply.py` computes the formulas after the layout.

Try `linkspec explain relocations/absolute-and-relative`, and then
`linkspec explain pic/pointers-in-data-are-patched`.
"""
