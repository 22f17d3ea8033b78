/* A linker that cannot take this has no type for a section but NOLOAD. */
SECTIONS { . = 0x400000; .text : { *(.text) } .probe (COPY) : { BYTE(1) } }
