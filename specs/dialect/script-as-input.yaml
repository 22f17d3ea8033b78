title: "SECTIONS in an input file adds to the built-in layout, or replaces it"
rule: script.inputs
needs: [--no-as-needed app.ld]  # A script after an object, which gold refuses.
sources:
  main.c: |
    extern char __bss_start[];
    char *bound = __bss_start, zeros[40];
    int main(void) { return 42; }
  parts.s: |
    .section .probe, "a"
    .byte 1
    .section .note.GNU-stack, "", %progbits
  app.ld: |
    SECTIONS { .probe 0x500000 : { *(.probe) } }
link:
  app: main.o parts.o app.ld
when:
  - dialect: {script-as-input: added}
    expect:
      app:
        symbols: {bound: present}
  - dialect: {script-as-input: replaces}
    expect:
      app:
        error: {kind: undefined, symbol: __bss_start}
