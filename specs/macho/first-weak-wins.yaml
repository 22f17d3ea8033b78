title: The first of two weak definitions serves both files
format: macho
rule: macho.first-weak-wins
sources:
  main.c: |
    __attribute__((weak)) int level = 11;
    int other(void);
    int main(void) { return level + other(); }
  other.c: |
    __attribute__((weak)) int level = 50;
    int other(void) { return level; }
expect:
  app: {resolves: {_level: main.o}}
run: {exit: 22}
