title: "A section starts at its stated address, or at the counter as it and its inputs align it"
rule: script.address
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    __attribute__((section(".a"))) char a = 1;
    __attribute__((section(".b"))) char b = 2;
    __attribute__((section(".c"))) _Alignas(64) char c = 4;
    __attribute__((section(".d"))) char d = 8;
    __attribute__((section(".e"))) char e = 16;
    int main(void) { return a + b + c + d + e; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      .a 0x500010 : { *(.a) }
      .b : { *(.b) }
      .c : { *(.c) }
      .d : ALIGN(0x100) { *(.d) }
      .e ADDR(.a) + 64K : { *(.e) }
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    symbols:
      a: {value: 0x500010}
      b: {value: 0x500011}
      c: {value: 0x500040}
      d: {value: 0x500100}
      e: {value: 0x510010}
run:
  exit: 31
