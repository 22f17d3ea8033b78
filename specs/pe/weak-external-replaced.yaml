title: A definition replaces a weak external's fallback
format: pe
rule: resolution.strong-beats-weak
sources:
  main.c: |
    __attribute__((weak)) int level(void) { return 1; }
    int main(void) { return level(); }
  strong.c: |
    int level(void) { return 2; }
matrix:
  - strong-last: {OBJECTS: main.o strong.o}
    strong-first: {OBJECTS: strong.o main.o}
link:
  app.exe: OBJECTS
expect:
  app.exe:
    resolves: {level: strong.o}
run: {exit: 2}
