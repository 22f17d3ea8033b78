/* A linker that cannot take this refuses a link for another reason than its references. */
NOCROSSREFS(.one .two)
NOCROSSREFS_TO(.one .two)
SECTIONS { . = 0x400000; .text : { *(.text) } }
