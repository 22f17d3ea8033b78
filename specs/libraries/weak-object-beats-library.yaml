title: A weak definition in an object beats a strong one in a library that came first
rule: resolution.object-beats-library
sources:
  lib.c: |
    int level(void) { return 22; }
  weak.c: |
    __attribute__((weak)) int level(void) { return 11; }
  main.c: |
    int level(void);
    int main(void) { return level(); }
link:
  liblevel.so: -shared lib.o
  app: main.o liblevel.so weak.o
expect:
  app:
    resolves: {level: weak.o}
run:
  exit: 11
