title: A COMMON symbol replaces a weak definition that came first
rule: resolution.common-beats-weak
cflags: -fcommon
sources:
  weak.c: |
    __attribute__((weak)) int level = 11;
  main.c: |
    int level;
    int main(void) { return level + 5; }
expect:
  app:
    resolves: {level: main.o}
run:
  exit: 5
