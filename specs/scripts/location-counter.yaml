title: "Moving the counter leaves gaps, and ALIGN aligns the address and not the offset"
rule: script.location-counter
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    extern char end[];
    __attribute__((section(".a"))) char a = 1;
    __attribute__((section(".b"))) char b = 2;
    __attribute__((section(".c"))) char c = 4;
    int main(void) { return a + b + c + (end - &c); }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = 0x500008;
      .gaps : { *(.a) . += 0x10; *(.b) . = ALIGN(0x40); *(.c) . = . + 7; }
      end = .;
      . = ALIGN(0x1000);
      .data : { *(.data) }
      .bss : { *(.bss) }
      /DISCARD/ : { *(.eh_frame) }
    }
link:
  app: -T app.ld main.o
expect:
  app:
    sections: {.gaps: {size: 0x40}}
    symbols:
      b: {value: 0x500019}
      c: {value: 0x500040}
run:
  exit: 15
