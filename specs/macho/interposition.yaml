title: A program's definition captures a dylib's own calls only in a flat namespace
format: macho
rule: macho.flat-namespace
sources:
  lib.c: |
    int level(void) { return 1; }
    int ask(void) { return level(); }
  main.c: |
    int ask(void);
    int level(void) { return 2; }
    int main(void) { return ask(); }
matrix:
  - two-level: {STATUS: "1", rule: macho.two-level-namespace}
    flat: {STATUS: "2", OPTION: -flat_namespace}
link:
  libask.dylib: -dylib OPTION lib.o
  app: main.o libask.dylib
run: {exit: STATUS}
