title: An initialised variable is not in .data if its value is zero or it is constant
rule: object.sections
arch: [x86_64, i386, arm, aarch64]  # RISC-V has other sections for small variables.
sources:
  main.c: |
    int zero = 0;
    int five = 5;
    const int limit = 9;
    int read(const int *value) { return *value; }
    int main(void) { return zero + five + read(&limit); }
expect:
  main.o:
    sections:
      .text: {type: progbits, flags: AX}
      .data: {size: 4, flags: WA}
      .bss: {size: 4, type: nobits, flags: WA}
      .rodata: {size: 4, flags: A}
    symbols:
      main: {section: .text}
      zero: {section: .bss}
      five: {section: .data}
      limit: {section: .rodata}
run:
  exit: 14
