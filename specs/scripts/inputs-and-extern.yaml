title: "A script lists inputs, and its EXTERN takes a member that nothing else wants"
rule: script.inputs
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    int part(void);
    __attribute__((weak)) int bonus(void);
    int main(void) { return part() + (bonus ? bonus() : 0); }
  part.c: |
    int part(void) { return 40; }
  bonus.c: |
    int bonus(void) { return 2; }
  idle.c: |
    int idle(void) { return 77; }
  app.ld: |
    EXTERN(bonus)
    INPUT(part.o)
    GROUP(libx.a)
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .got : { *(.got) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  libx.a: idle.o bonus.o
  app: main.o -T app.ld
expect:
  app:
    members: [libx.a(bonus.o)]
run:
  exit: 42
