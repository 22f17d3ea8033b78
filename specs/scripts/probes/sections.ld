/* A linker that cannot take this has no SECTIONS, and skips the specs that need it. */
SECTIONS { . = 0x400000; .text : { *(.text) } }
