title: Without -fcommon, a global with no initialiser has its place in .bss like a static one
rule: object.sections
arch: [x86_64, i386, arm, aarch64]  # RISC-V has other sections for small variables.
sources:
  main.c: |
    int tentative;
    static int calls;
    int main(void) { return tentative + ++calls; }
expect:
  main.o:
    sections:
      .bss: {size: 8, type: nobits}
    symbols:
      tentative: {bind: global, section: .bss}
      calls: {bind: local, section: .bss}
run:
  exit: 1
