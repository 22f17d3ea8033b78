title: A branch that cannot reach 128 MiB goes by way of a thunk, which disturbs no argument
rule: relocation.value
arch: [aarch64]
needs: [-T sections.ld]
matrix:
  - just-in-reach: {FAR: "0x83f0000"}
    out-of-reach: {FAR: "0x10000000"}
    beyond-adrp: {only: [fixed], FAR: "0x200000000"}
  - fixed: {}
    pie: {KIND: -pie -z norelro}
  - call: {}
    tail-call: {FLAGS: -O2}
cflags: FLAGS -fno-asynchronous-unwind-tables -fno-unwind-tables
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int distant(int, int, int, int, int, int, int, int);
    int extra = 6; /* With no .data between them, lld would fill the gap from .text to .far. */
    int home(int sum) { return sum + extra; }
    int main(void) { return distant(1, 2, 3, 4, 5, 6, 7, 8); }
  far.c: |
    int home(int);
    __attribute__((section(".far"))) int distant(int a, int b, int c, int d, int e, int f, int g, int h) {
      return home(a + b + c + d + e + f + g + h);
    }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000 + SIZEOF_HEADERS;
      .text : { *(.text .text.*) }
      . = 0x500000;
      .dynamic : { *(.dynamic) }
      .data : { *(.data) }
      .far FAR : { *(.far) }
    }
link:
  app: KIND -T app.ld main.o far.o
run:
  exit: 42
