title: A strong definition replaces a weak one
format: macho
rule: resolution.strong-beats-weak
sources:
  main.c: |
    int level(void), from_weak(void);
    int main(void) { return level() + from_weak(); }
  weak.c: |
    __attribute__((weak)) int level(void) { return 11; }
    int from_weak(void) { return level(); }
  strong.c: |
    int level(void) { return 22; }
matrix:
  - weak-first: {FILES: weak.o strong.o}
    strong-first: {FILES: strong.o weak.o}
link:
  app: main.o FILES
expect:
  app: {resolves: {_level: strong.o}}
run: {exit: 44}
