title: A COMMON name may or may not give way to a variable that a library initialises
rule: resolution.common-vs-library
cflags: -fcommon
sources:
  main.c: |
    int level;
    int main(void) { return 40 + level; }
  level.c: |
    int level = 2;
link:
  liblevel.so: -shared level.o
  app: main.o liblevel.so
when:
  - dialect: {common-vs-library: library}
    run: {exit: 42}
  - dialect: {common-vs-library: common}
    run: {exit: 40}
