title: An i386 object is ELF32, and its relocations are REL entries of 8 bytes
rule: object.relocations
arch: [i386]
sources:
  main.c: |
    int report(int), table[2] = {1, 42};
    int main(void) { return report(table[1]); }
  report.c: "int report(int value) { return value; }"
expect:
  main.o:
    header: {type: rel, machine: i386}
    contains: {hex: 7f 45 4c 46 01 01 01 00}
    sections:
      .rel.text: {type: rel, size: 16}
      .rela.text: absent
      .text: {contains: {hex: e8 fc ff ff ff}}  # The call holds its own addend.
    relocations:
      - {type: R_386_32, symbol: table, addend: 4}
      - {symbol: report, addend: -4}
run:
  exit: 42
