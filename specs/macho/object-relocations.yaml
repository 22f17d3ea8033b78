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
  - x86-64:
      arch: x86_64
      expect:
        main.o:
          relocations:
            - {section: __text, type: X86_64_RELOC_BRANCH, symbol: _far}
            - {section: __text, type: X86_64_RELOC_SIGNED, symbol: _near}
            - {section: __text, type: X86_64_RELOC_GOT_LOAD, symbol: _table}
            - {section: __data, type: X86_64_RELOC_UNSIGNED, symbol: _table, addend: 12}
    arm64:
      arch: aarch64
      expect:
        main.o:
          relocations:
            - {section: __text, type: ARM64_RELOC_BRANCH26, symbol: _far}
            - {section: __text, type: ARM64_RELOC_PAGE21, symbol: _near}
            - {section: __text, type: ARM64_RELOC_GOT_LOAD_PAGEOFF12, symbol: _table}
            - {section: __data, type: ARM64_RELOC_UNSIGNED, symbol: _table, addend: 12}
run: {exit: 37}
