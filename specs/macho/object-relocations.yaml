title: An object marks calls, its own data, GOT loads and pointers with relocations
format: macho
rule: object.relocations
sources:
  main.c: |
    extern int table[];
    int near = 2, *third = &table[3], far(void);
    int main(void) { return far() + near + table[1] + *third; }
  other.c: |
    int table[] = {1, 10, 3, 20};
    int far(void) { return 5; }
matrix:
  - x86-64: {arch: x86_64, CALL: X86_64_RELOC_BRANCH, OWN: X86_64_RELOC_SIGNED, LOAD: X86_64_RELOC_GOT_LOAD, POINTER: X86_64_RELOC_UNSIGNED}
    arm64: {arch: aarch64, CALL: ARM64_RELOC_BRANCH26, OWN: ARM64_RELOC_PAGE21, LOAD: ARM64_RELOC_GOT_LOAD_PAGEOFF12, POINTER: ARM64_RELOC_UNSIGNED}
expect:
  main.o:
    relocations:
      - {section: __text, type: CALL, symbol: _far}
      - {section: __text, type: OWN, symbol: _near}
      - {section: __text, type: LOAD, symbol: _table}
      - {section: __data, type: POINTER, symbol: _table, addend: 12}
run: {exit: 37}
