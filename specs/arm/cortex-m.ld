ENTRY(start)
MEMORY {
  flash (rx) : ORIGIN = 0x08000000, LENGTH = 64K
  ram (rwx) : ORIGIN = 0x20000000, LENGTH = 8K
}
SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > flash
  .text : { *(.text .text.*) } > flash
  .rodata : { *(.rodata .rodata.*) } > flash
  .ARM.extab : { *(.ARM.extab*) } > flash
  .ARM.exidx : { __exidx_start = .; *(.ARM.exidx*) __exidx_end = .; } > flash
  .data : ALIGN(4) { data_start = .; *(.data .data.*) *(.fast) . = ALIGN(4); data_end = .; } > ram AT> flash
  .bss : { bss_start = .; *(.bss .bss.*) bss_end = .; } > ram
  data_load = LOADADDR(.data);
  stack_top = ORIGIN(ram) + LENGTH(ram);
}
