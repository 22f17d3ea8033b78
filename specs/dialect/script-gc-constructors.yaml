title: "Under a script, constructors without KEEP may or may not be collected"
rule: script.keep
needs: [-T sections.ld]
sources:
  sections.ld: {file: ../scripts/probes/sections.ld}
  main.c: |
    __attribute__((constructor, section(".text.set_up"))) void set_up(void) {}
    int main(void) { return 42; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      .init_array 0x500000 : { *(.init_array) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: --gc-sections -T app.ld main.o
when:
  - dialect: {script-gc-constructors: dropped}
    expect:
      app:
        symbols: {set_up: absent}
  - dialect: {script-gc-constructors: kept}
    expect:
      app:
        symbols: {set_up: present}
