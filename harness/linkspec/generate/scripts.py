"""Linker scripts for scenarios. There is one template, and each clause fills some of its slots.

Any set of clauses gives a script by which a program still runs, so a failing one shrinks by
dropping clauses.
"""

from collections import defaultdict
from collections.abc import Collection

_REGIONS = """MEMORY {
  rom (rx) : ORIGIN = 0x400000, LENGTH = 2M
  ram (w) : ORIGIN = 0x600000, LENGTH = 2M
}"""
_SEGMENTS = "PHDRS { code PT_LOAD; constants PT_LOAD FLAGS(4); data PT_LOAD; tls PT_TLS; }"
_OVERLAY = "OVERLAY 0x900000 : AT(0xa00000) { .one { *(.one) } .two { *(.two) } }"

# The texts of one slot are joined in the order of this table, which is that of the grammar.
CLAUSES: dict[str, dict[str, str]] = {
    "plain": {},
    "sort": {"code": "*(SORT(.text.*))"},
    "exclude": {"code": "*(EXCLUDE_FILE(main.o) .text)"},
    "file-first": {"code": "*main.o(.text .text.*)"},
    "sort-none": {"constants": "*(SORT_NONE(.rodata.*))"},
    "section-flags": {"constants": "INPUT_SECTION_FLAGS(SHF_MERGE & !SHF_WRITE) *(.rodata*)"},
    "keep": {"data": "KEEP(*(.data.unused))"},
    "datum": {"data": "LONG(0x5ca1ab1e)"},
    "size-datum": {"data": "QUAD(SIZEOF(.text) + ALIGNOF(.text))"},
    "fill-statement": {"data": "FILL(0x01020304)"},
    "gap": {"data": ". += 0x1001;"},
    "align": {"data": ". = ALIGN(64);"},
    "provide": {"data": "PROVIDE(var1 = .); BYTE(0)"},
    "constructors": {"data": "CONSTRUCTORS"},
    "marks": {"data": "data_start = .;", "end": "data_size = SIZEOF(.data); HIDDEN(top = .);"},
    "number-inside": {"data": "inside = 4;"},
    "load-address": {"data_head": "AT(0x800000)", "end": "data_load = LOADADDR(.data);"},
    "align-section": {"data_head": "ALIGN(0x2000)"},
    "subalign": {"data_head": "SUBALIGN(0x4000)"},
    "only-if": {"constants_head": "ONLY_IF_RO"},
    "regions": {"commands": _REGIONS, "code_tail": "> rom", "data_tail": "> ram"},
    "segments": {
        "commands": _SEGMENTS,
        "code_tail": ":code",
        "constants_tail": ":constants",
        "notes": ".note.gnu.build-id : { *(.note.gnu.build-id) } :constants",
        "data_tail": ":data",
        "tls_tail": ":data :tls",
        "zeros_tail": ":data",
    },
    "code-fill": {"code_tail": "=0xcccccccc,"},
    "data-fill": {"data_tail": "=0xa5,"},
    "overlay": {"end": _OVERLAY},
    "unallocated": {"end": ".info 0 (INFO) : { LONG(7) }"},
    "no-cross-references": {"commands": "NOCROSSREFS(.one .two)"},
    "segment-start": {"end": 'base = SEGMENT_START("text-segment", 0x400000);'},
    "discard": {"end": "/DISCARD/ : { *(.note.odd) }"},
    "true": {"end": 'ASSERT(SIZEOF(.text) > 0, "no code")'},
    "false": {"end": 'ASSERT(SIZEOF(.text) == 0, "some code")'},
}

_FRAME = """\
ENTRY(_start)
{commands}
SECTIONS {{
  .text 0x400000 + SIZEOF_HEADERS : {{ {code} *(.text .text.*) }} {code_tail}
  .rodata 0x500000 : {constants_head} {{ {constants} *(.rodata .rodata.*) }} {constants_tail}
  {notes}
  .data 0x600000 : {data_head} {{ {data} *(.data .data.*) }} {data_tail}
  .tdata : {{ *(.tdata .tdata.*) }} {tls_tail}
  .tbss : {{ *(.tbss .tbss.*) }} {tls_tail}
  .bss 0x700000 : {{ *(.bss COMMON) }} {zeros_tail}
  {end}
}}
"""


def script_text(clauses: Collection[str]) -> str:
    slots: defaultdict[str, str] = defaultdict(str)
    for name in (name for name in CLAUSES if name in clauses):
        for slot, text in CLAUSES[name].items():
            slots[slot] += f" {text}"
    lines = _FRAME.format_map(slots).splitlines()
    indented = ("  " * line.startswith("  ") + " ".join(line.split()) for line in lines)
    return "".join(f"{line}\n" for line in indented if line.strip())
