title: An initialised definition replaces the COMMON symbols before and after it
rule: resolution.strong-beats-common
cflags: -fcommon
sources:
  main.c: |
    int level;
    int late(void);
    int main(void) { return level + late(); }
  strong.c: |
    int level = 21;
  late.c: |
    int level;
    int late(void) { return level; }
expect:
  app:
    resolves: {level: strong.o}
run:
  exit: 42
