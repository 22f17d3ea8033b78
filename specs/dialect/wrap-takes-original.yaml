title: A reference that --wrap diverts may still take the member that defines the name
rule: resolution.wrap
sources:
  main.c: |
    __attribute__((weak)) extern int mark;
    int level(void);
    int main(void) { return level() + (&mark ? 1 : 0); }
  wrapper.c: |
    int __wrap_level(void) { return 22; }
  level.c: |
    int mark = 1;
    int level(void) { return 11; }
link:
  liblevel.a: level.o
  app: --wrap=level main.o wrapper.o liblevel.a
when:
  - dialect: {wrap-takes-original: left}
    run: {exit: 22}
  - dialect: {wrap-takes-original: taken}
    run: {exit: 23}
