title: AArch64 code takes two instructions for an address, and each has a relocation
rule: object.relocations
arch: [aarch64]
sources:
  main.c: |
    int report(int), level = 42;
    int main(void) { return report(level); }
  report.c: "int report(int value) { return value; }"
expect:
  main.o:
    header: {type: rel, machine: aarch64}
    relocations:
      - {type: R_AARCH64_ADR_PREL_PG_HI21, symbol: level}
      - {type: R_AARCH64_CALL26, symbol: report, addend: 0}
run:
  exit: 42
