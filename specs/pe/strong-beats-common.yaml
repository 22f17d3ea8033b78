title: An initialised variable replaces a COMMON one
format: pe
rule: resolution.strong-beats-common
sources:
  main.c: |
    int level __attribute__((common));
    int main(void) { return level; }
  set.c: |
    int level = 12;
expect:
  app.exe:
    resolves: {level: set.o}
run: {exit: 12}
