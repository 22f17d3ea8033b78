title: A COMMON name that a shared library initialises starts with the library's value, or with zero
rule: resolution.common-vs-library
cflags: -fcommon
sources:
  level.c: |
    int level = 30;
    int get(void) { return level; }
  main.c: |
    int level, get(void);
    int main(void) { level += 1; return get(); }
link:
  liblevel.so: -shared level.o
  app: main.o liblevel.so
when:
  - dialect: {common-vs-library: library}
    run: {exit: 31}
  - dialect: {common-vs-library: common}
    run: {exit: 1}
