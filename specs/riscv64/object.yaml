title: RISC-V keeps small variables together, and marks the code that a linker may shorten
rule: object.sections
arch: [riscv64]
cflags: -msmall-data-limit=8
sources:
  main.c: |
    int report(int);
    int small = 40, zero, large[4] = {2};
    int main(void) { return report(small + zero + large[0]); }
  report.c: "int report(int value) { return value; }"
expect:
  main.o:
    header: {type: rel, machine: riscv64}
    symbols:
      small: {section: .sdata}
      zero: {section: .sbss}
      large: {section: .data}
    relocations:
      - {type: R_RISCV_HI20, symbol: small}
      - {type: R_RISCV_LO12_I, symbol: small}
      - {type: call, symbol: report}
      - {type: R_RISCV_RELAX}
run:
  exit: 42
