title: The symbol table lists a file's local, global and weak definitions, and its references too
rule: object.symbols
sources:
  main.c: |
    int elsewhere(void);
    int declared_only(void);
    static int own(void) { return 1; }
    __attribute__((weak)) int fallback = 2;
    int count = 4;
    int main(void) { return own() + fallback + count + elsewhere(); }
  other.c: |
    int elsewhere(void) { return 8; }
expect:
  main.o:
    symbols:
      own: {bind: local, type: func}
      fallback: {bind: weak, type: object}
      count: {bind: global, type: object}
      main: {bind: global, type: func}
      elsewhere: {bind: global, section: undefined}
      declared_only: absent
run:
  exit: 15
