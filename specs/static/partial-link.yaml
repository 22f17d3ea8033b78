title: A partial link joins objects, keeps their statics apart and leaves outside names open
rule: partial.keeps-meaning
sources:
  left.c: |
    static int value = 1;
    int right(void);
    int left(void) { return value + right(); }
  right.c: |
    static int value = 10;
    extern int outside;
    int right(void) { return value + outside; }
  main.c: |
    int outside = 100, left(void);
    int main(void) { return left(); }
link:
  both.o: -r left.o right.o
  app: main.o both.o
expect:
  both.o:
    header: {type: rel}
    symbols:
      right: {bind: global, type: func}
      outside: {section: undefined}
run:
  exit: 111
