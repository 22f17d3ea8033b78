title: A weak external that nothing defines leads to its fallback
format: pe
rule: pe.weak-external
sources:
  main.c: |
    int first(void) { return 30; }
    __attribute__((weak)) int level(void) { return 1; }
    int main(void) { return first() + level(); }
expect:
  main.o:
    symbols:
      level: {bind: weak, section: undefined, fallback: .text}
  app.exe:
    resolves: {level: main.o}
run: {exit: 31}
