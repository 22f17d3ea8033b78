title: "-u takes a member that a weak reference alone would leave"
rule: archive.needed-member
sources:
  main.c: |
    __attribute__((weak)) int trace(void);
    int main(void) { return trace ? trace() : 1; }
  trace.c: |
    int trace(void) { return 14; }
link:
  libtrace.a: trace.o
  app: -u trace main.o libtrace.a
expect:
  app:
    resolves: {trace: libtrace.a(trace.o)}
run:
  exit: 14
