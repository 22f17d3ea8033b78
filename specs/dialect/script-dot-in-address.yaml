title: "In a section's address, the location counter may stand in the section's region"
rule: script.address
needs: [-T memory.ld]
sources:
  memory.ld: {file: ../scripts/probes/memory.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    MEMORY { ram (w) : ORIGIN = 0x500000, LENGTH = 2M  rom (x) : ORIGIN = 0x400000, LENGTH = 1M }
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      . = 0x600000;
      .probe . : { mark = .; BYTE(1) } > ram
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-dot-in-address: counter}
    expect:
      app:
        symbols: {mark: {value: 0x600000}}
  - dialect: {script-dot-in-address: region}
    expect:
      app:
        symbols: {mark: {value: 0x500000}}
