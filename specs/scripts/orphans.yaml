title: "Sections that the script does not mention are linked all the same"
rule: script.orphan
needs: [-T sections.ld]
sources:
  sections.ld: {file: probes/sections.ld}
  main.c: |
    const int fixed[] = {10, 20};
    int variable = 4, zero;
    __attribute__((section("settings"))) int setting = 8;
    __attribute__((section(".boot"))) int boot(int at) { return fixed[at]; }
    int main(void) { setting += zero++; return boot(0) + boot(1) + variable + setting; }
  app.ld: |
    ENTRY(_start)
    SECTIONS {
      . = 0x400000;
      .text : { *(.text) }
      . = ALIGN(0x1000);
      .rodata : { *(.rodata) }
      . = 0x500000;
      .data : { *(.data) }
    }
link:
  app: -T app.ld main.o
run:
  exit: 42
