title: A section that only __start_x and __stop_x reach may or may not be collected
rule: gc.start-stop
sources:
  main.c: |
    extern int __start_marks[], __stop_marks[];
    int main(void) { return __stop_marks - __start_marks + 41; }
  mark.c: |
    __attribute__((section("marks"))) int mark = 1;
link:
  app: --gc-sections main.o mark.o
when:
  - dialect: {start-stop-gc: kept}
    run: {exit: 42}
  - dialect: {start-stop-gc: dropped}
    expect:
      app:
        error: {kind: undefined}
