title: A reference to a name that --defsym assigns may still take the member that defines it
rule: resolution.defsym
sources:
  main.c: |
    __attribute__((weak)) extern int mark;
    int level(void);
    int other(void) { return 22; }
    int main(void) { return level() + (&mark ? 1 : 0); }
  level.c: |
    int mark = 1;
    int level(void) { return 11; }
link:
  liblevel.a: level.o
  app: --defsym=level=other main.o liblevel.a
when:
  - dialect: {defsym-vs-archive: left}
    run: {exit: 22}
  - dialect: {defsym-vs-archive: taken}
    run: {exit: 23}
