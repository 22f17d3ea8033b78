"""Programs and linker scripts that the tests of scripts share."""

MAIN = """\
extern char first[], last[], top[], data_load[];
int table[] = {0x11223344, 0x55667788}, zeros[4] = {0}, shared;
const char *text(void) { return "some merged words"; }
__attribute__((section(".item.b"))) const long item_b = 0x0b0b0b0b0b0b0b0b;
__attribute__((section(".item.a"))) const long item_a = 0x0a0a0a0a0a0a0a0a;
__attribute__((section(".hook"))) const char hook[] = "nothing refers to this";
__attribute__((section(".junk"))) const char junk[] = "this is thrown away";
__attribute__((section(".scratch"))) char scratch[] = "this is never loaded";
char *marks[] = {first, last, top, data_load};
int main(void) { return (last - first) + zeros[0] + shared + (table[0] & 0) + 26; }
"""

FIRMWARE = """\
ENTRY(_start)
MEMORY {
  rom (rx) : ORIGIN = 0x400000, LENGTH = 64K
  ram (rw) : ORIGIN = 0x600000, LENGTH = 16K
}
SECTIONS {
  .text : { *(.text .text.*) } > rom
  .items : ALIGN(0x1000) { first = .; KEEP(*(SORT(.item.*))) last = .; KEEP(*(.hook)) } > rom
  .rodata : { *(.rodata .rodata.*) . = ALIGN(16); text_end = .; LONG(0x01020304) } > rom
  .data : AT(0x480000) { KEEP(*(.data)) . += 8; unused = .; } > ram
  .bss : { *(.bss) *(COMMON) bss_end = .; } > ram
  .scratch 0x602000 (NOLOAD) : { *(.scratch) } > ram
  data_load = LOADADDR(.data);
  top = ORIGIN(ram) + LENGTH(ram);
  ASSERT(SIZEOF(.rodata) < 0x100, "too many constants")
  /DISCARD/ : { *(.junk) *(.eh_frame) }
}
"""

HOSTED_MAIN = """\
#include <stdio.h>
__thread int counter = 40, cleared;
static int started;
__attribute__((constructor(200))) static void early(void) { started = 1; }
__attribute__((constructor)) static void late(void) { started *= 2; }
int main(void) { printf("%d\\n", counter + cleared + started); }
"""

HOSTED = """\
ENTRY(_start)
SECTIONS {
  . = %s + SIZEOF_HEADERS;
  .interp : { *(.interp) }
  .rela.dyn : { *(.rela.dyn .rela.got .rela.data* .rela.init_array* .rela.fini_array .rela.bss) }
  .rela.plt : {
    *(.rela.plt)
    PROVIDE_HIDDEN(__rela_iplt_start = .); *(.rela.iplt) PROVIDE_HIDDEN(__rela_iplt_end = .);
  }
  . = ALIGN(CONSTANT(MAXPAGESIZE));
  .init : { KEEP(*(.init)) }
  .text : { *(.text .text.*) }
  .fini : { KEEP(*(.fini)) }
  . = ALIGN(0x1000);
  .rodata : { *(.rodata .rodata.*) }
  .eh_frame : { KEEP(*(.eh_frame)) }
  . = ALIGN(0x1000);
  .tdata : { *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) }
  .preinit_array : {
    PROVIDE_HIDDEN(__preinit_array_start = .);
    KEEP(*(.preinit_array))
    PROVIDE_HIDDEN(__preinit_array_end = .);
  }
  .init_array : {
    PROVIDE_HIDDEN(__init_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
    PROVIDE_HIDDEN(__init_array_end = .);
  }
  .fini_array : {
    PROVIDE_HIDDEN(__fini_array_start = .);
    KEEP(*(.fini_array))
    PROVIDE_HIDDEN(__fini_array_end = .);
  }
  .dynamic : { *(.dynamic) }
  .got : { *(.got) }
  .data : { *(.data .data.*) }
  _edata = .;
  .bss : { *(.dynbss) *(.bss .bss.*) *(COMMON) }
  _end = .;
  .comment 0 : { *(.comment) }
  .debug_info 0 : { *(.debug_info) }
}
"""


def build_firmware(shop, script=FIRMWARE):
    shop.compile({"main.c": MAIN}, "-fno-pic -fcommon -O1 -fno-toplevel-reorder")
    shop.write({"app.ld": script})
    return "-T app.ld start.o main.o -o app"
