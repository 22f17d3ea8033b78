title: Addresses wrap round at 4 GiB, so two instructions reach the far half of memory
rule: relocation.value
arch: [riscv32]
cflags: -O1 -mcmodel=MODEL
needs: [-T sections.ld]
matrix:
  - absolute: {MODEL: medlow}
    relative: {MODEL: medany}
  - code-is-low: {NEAR_AT: "0x10000", FAR_AT: "0x90000000"}
    code-is-high: {NEAR_AT: "0x90000000", FAR_AT: "0x10000"}
    across-the-sign: {NEAR_AT: "0x7fffd000", FAR_AT: "0x7ffffff8"}
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    extern int table[];
    int far(int), (*volatile pointer)(int) = far;
    int near(int n) { return n + table[3]; }
    int main(void) { return far(table[0]) + pointer(table[1]); }
  far.c: |
    int near(int);
    __attribute__((section(".far.data"))) int table[] = {10, 20, 0, 5};
    __attribute__((section(".far.text"))) int far(int n) { return near(n) + 1; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text NEAR_AT : { *(.text) }
      .data ALIGN(0x1000) : { *(.data .sdata) }
      .far FAR_AT : { *(.far.data) *(.far.text) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o far.o
run:
  exit: 42
