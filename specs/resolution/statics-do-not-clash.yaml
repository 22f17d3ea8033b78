title: Two files' statics and a third's global may share a name, and each file gets its own
rule: resolution.local-stays-local
sources:
  main.c: |
    extern int value;
    int left(void), right(void);
    int main(void) { return value + left() + right(); }
  left.c: |
    static int value = 1;
    int left(void) { return value; }
  global.c: |
    int value = 100;
  right.c: |
    static int value = 10;
    int right(void) { return value; }
expect:
  app:
    resolves: {value: global.o}
run:
  exit: 111
