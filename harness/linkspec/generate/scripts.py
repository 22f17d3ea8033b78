"""Linker scripts for scenarios: one template, with optional clauses."""

from collections.abc import Sequence

CLAUSES = {
    "plain": ("", ""),
    "sort": ("code", "*(SORT(.text.*))"),
    "exclude": ("code", "*(EXCLUDE_FILE(main.o) .text)"),
    "keep": ("data", "KEEP(*(.data.unused))"),
    "datum": ("data", "LONG(0x5ca1ab1e)"),
    "gap": ("data", ". += 0x1001;"),
    "provide": ("data", "PROVIDE(var1 = .); BYTE(0)"),
    "load-address": ("load", "AT(0x800000)"),
    "discard": ("end", "/DISCARD/ : { *(.note.odd) }"),
    "true": ("end", 'ASSERT(SIZEOF(.text) > 0, "no code")'),
    "false": ("end", 'ASSERT(SIZEOF(.text) == 0, "some code")'),
}
"""Where each stands in the template, and its text."""

_TEMPLATE = """\
ENTRY(_start) SECTIONS {{
  . = 0x400000 + SIZEOF_HEADERS; .text : {{ {code} *(.text .text.*) }}
  . = 0x500000; .rodata : {{ *(.rodata .rodata.*) }}
  . = 0x600000; .data : {load} {{ {data} *(.data .data.*) }}
  . = 0x700000; .bss : {{ *(.bss COMMON) }}
  {end}
}}
"""


def script_text(clauses: Sequence[str]) -> str:
    chosen = [CLAUSES[clause] for clause in clauses]
    slots = {
        slot: " ".join(text for where, text in chosen if where == slot)
        for slot in ("code", "load", "data", "end")
    }
    return "".join(line + "\n" for line in _TEMPLATE.format(**slots).splitlines() if line.strip())
