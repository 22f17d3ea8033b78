title: A dylib's weak definition gives way to the program's
format: macho
rule: macho.weak-coalescing
sources:
  lib.c: |
    __attribute__((weak)) int level = 1;
    __attribute__((weak)) int bonus(void) { return 2; }
    int ask(void) { return level + bonus(); }
  main.c: |
    MARK int level = 10;
    MARK int bonus(void) { return 20; }
    int ask(void);
    int main(void) { return ask() + level; }
matrix:
  - weak: {MARK: __attribute__((weak))}
    strong: {}
  - opcodes: {}
    chains: {OPTION: -fixup_chains, needs: -fixup_chains}
link:
  libask.dylib: -dylib OPTION lib.o
  app: OPTION main.o libask.dylib
expect:
  libask.dylib: {header: {flags: {weak_defines: true}}}
run:
  exit: 40
  got: [{at: enter _main, of: libask.dylib, slots: {_level: app, _bonus: app}}]
