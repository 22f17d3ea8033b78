title: Variables go to .data, .bss or COMMON, and an outside call leaves a relocation
rule: object.sections
arch: [x86_64]
cflags: -O0 -fcommon
sources:
  main.c: |
    int report(int);
    int ready = 30;
    int tentative;
    static int step = 12;
    static int calls;
    int main(void) { return report(ready + step + calls++ + tentative); }
  report.c: |
    int report(int value) { return value; }
expect:
  main.o:
    sections:
      .data: {size: 8, type: progbits}
      .bss: {size: 4, type: nobits}
    symbols:
      ready: {bind: global, section: .data, size: 4}
      tentative: {bind: global, section: common, size: 4}
      step: {bind: local, section: .data}
      report: {section: undefined}
    relocations:
      - {section: .text, type: R_X86_64_PLT32, symbol: report, addend: -4}
run:
  exit: 42
