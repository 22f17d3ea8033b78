title: A dylib's variable is bound before the program starts, and never copied
format: macho
rule: macho.bind
sources:
  lib.c: "int table[400] = {1, 2, 3, [399] = 30};"
  main.c: |
    extern int table[];
    int *third = &table[2], *last = &table[399], *before = table - 1;
    int main(void) { return table[1] + *third + *last + before[1]; }
matrix:
  - opcodes: {}
    chains: {OPTION: -fixup_chains, needs: -fixup_chains}
link:
  libtable.dylib: -dylib lib.o
  app: OPTION main.o libtable.dylib
expect:
  app:
    relocations:
      - {type: bind, section: __got, symbol: _table}
      - {type: bind, section: __data, symbol: _table, addend: 8}
      - {type: bind, section: __data, symbol: _table, addend: 1596}
      - {type: bind, section: __data, symbol: _table, addend: -4}
run:
  exit: 36
  got: [{at: enter _main, slots: {_table: libtable.dylib}}]
