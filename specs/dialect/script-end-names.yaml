title: "Under a script, the linker may or may not define _end"
rule: resolution.linker-made
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    extern char _end[];
    char *end_of_memory = _end;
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
  - dialect: {script-end-names: undefined}
    expect:
      app:
        error: {kind: undefined, symbol: _end}
  - dialect: {script-end-names: defined}
    expect:
      app:
        symbols: {_end: present}
