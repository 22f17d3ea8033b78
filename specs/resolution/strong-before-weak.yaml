title: A weak definition does not replace a strong one that came first
rule: resolution.strong-beats-weak
sources:
  main.c: |
    extern int level;
    int main(void) { return level; }
  strong.c: |
    int level = 22;
  weak.c: |
    __attribute__((weak)) int level = 11;
expect:
  app:
    resolves: {level: strong.o}
run:
  exit: 22
