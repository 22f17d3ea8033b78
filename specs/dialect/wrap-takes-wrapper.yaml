title: --wrap may take the member with the wrapper, though nothing refers to the name
rule: resolution.wrap
sources:
  main.c: |
    __attribute__((weak)) extern int mark;
    int level(void) { return 11; }
    int main(void) { return &mark ? 23 : 22; }
  wrapper.c: |
    int mark = 1;
    int __wrap_level(void) { return 33; }
link:
  libwrapper.a: wrapper.o
  app: --wrap=level main.o libwrapper.a
when:
  - dialect: {wrap-takes-wrapper: left}
    run: {exit: 22}
  - dialect: {wrap-takes-wrapper: taken}
    run: {exit: 23}
