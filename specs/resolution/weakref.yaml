title: A weakref is a local alias that leaves a weak reference to its target
rule: resolution.weak-undefined-is-zero
sources:
  main.c: |
    static int maybe_trace(void) __attribute__((weakref("trace")));
    static int maybe_level(void) __attribute__((weakref("level")));
    int main(void) { return maybe_trace ? 1 : maybe_level(); }
  level.c: |
    int level(void) { return 9; }
expect:
  main.o:
    symbols:
      trace: {bind: weak, section: undefined}
      maybe_trace: absent
  app:
    resolves: {trace: zero, level: level.o}
run:
  exit: 9
