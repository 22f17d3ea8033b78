title: "A COPY section starts at the location counter, or at zero"
rule: script.section-type
needs: [-T section-type.ld]
sources:
  section-type.ld: {file: ../scripts/probes/section-type.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      . = 0x500000;
      .probe (COPY) : { BYTE(1) mark = .; }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-unallocated-address: counter}
    expect:
      app:
        symbols: {mark: {value: 0x500001}}
  - dialect: {script-unallocated-address: zero}
    expect:
      app:
        symbols: {mark: {value: 0x1}}
