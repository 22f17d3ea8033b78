title: "Under a script, the linker may or may not define the bounds of .init_array"
rule: resolution.linker-made
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    extern char __init_array_end[];
    char *bound = __init_array_end;
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .data 0x500000 : { *(.data .data.* .sdata) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-array-names: undefined}
    expect:
      app:
        error: {kind: undefined, symbol: __init_array_end}
  - dialect: {script-array-names: defined}
    expect:
      app:
        symbols: {bound: present}
