/* A linker that cannot take this has no MEMORY, and skips the specs that need it. */
MEMORY { rom (rx) : ORIGIN = 0x400000, LENGTH = 1M }
SECTIONS { .text : { *(.text) } > rom }
