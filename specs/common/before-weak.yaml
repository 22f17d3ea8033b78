title: A weak definition does not replace a COMMON symbol that came first
rule: resolution.common-beats-weak
cflags: -fcommon
sources:
  main.c: |
    int level;
    int main(void) { return level + 5; }
  weak.c: |
    __attribute__((weak)) int level = 11;
expect:
  app:
    resolves: {level: main.o}
run:
  exit: 5
