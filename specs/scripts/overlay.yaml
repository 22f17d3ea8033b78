title: "The sections of an OVERLAY share an address, and are loaded one after another"
rule: script.overlay
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern const void *const one, *const two;
    const void *volatile used[] = {&one, &two};
    int main(void) { return 42; }
  parts.c: |
    int main(void);
    __attribute__((section(".one"))) const struct { int (*start)(void); char text[24]; } one[2] = {{main, "the first"}};
    __attribute__((section(".two"))) const struct { char text[16]; int (*start)(void); } two = {"the second", main};
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      .text 0x400000 : { *(.text .text.*) }
      OVERLAY 0x500000 : AT(0x700000) {
        .first { *(.one) }
        .second { *(.two) }
      }
      after = .;
      second_load = LOADADDR(.second);
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o parts.o
expect:
  app:
    symbols: {one: {value: 0x500000}, two: {value: 0x500000}}
