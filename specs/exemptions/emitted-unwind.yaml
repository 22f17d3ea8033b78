title: "--emit-relocs takes two objects whose CIEs are the same"
rule: table.emitted-relocations
needs: [--emit-relocs]
cflags: -Wa,--noexecstack -fasynchronous-unwind-tables
sources:
  main.c: "void personality(void) {} int main(void) { return 42; }"
  first.s: |
    .cfi_startproc
    .cfi_personality 0x1b, personality
    .long 0x11111111
    .cfi_endproc
  second.s: |
    .cfi_startproc
    .cfi_personality 0x1b, personality
    .long 0x22222222
    .cfi_endproc
link:
  app: --emit-relocs main.o first.o second.o
run:
  exit: 42
