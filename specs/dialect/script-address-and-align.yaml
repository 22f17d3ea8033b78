title: "A section with an address and an ALIGN starts at the address, or is aligned"
rule: script.address
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .probe 0x500004 : ALIGN(64) { mark = .; BYTE(1) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
when:
  - dialect: {script-address-and-align: aligned}
    expect:
      app:
        symbols: {mark: {value: 0x500040}}
  - dialect: {script-address-and-align: address}
    expect:
      app:
        symbols: {mark: {value: 0x500004}}
