title: A strong definition replaces a weak one that came first
rule: resolution.strong-beats-weak
sources:
  main.c: |
    int level(void);
    int main(void) { return level(); }
  weak.c: |
    __attribute__((weak)) int level(void) { return 11; }
  strong.c: |
    int level(void) { return 22; }
expect:
  weak.o:
    symbols:
      level: {bind: weak, type: func, section: .text}
  app:
    resolves: {level: strong.o}
run:
  exit: 22
