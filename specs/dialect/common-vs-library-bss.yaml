title: A COMMON name may or may not give way to a variable in a library's .bss
rule: resolution.common-vs-library
cflags: -fcommon
sources:
  main.c: |
    int level;
    int main(void) { return 40 + level; }
  level.c: |
    int level = 0;
  newer.c: |
    int level = 2;
link:
  liblevel.so: -shared level.o
  libnewer.so: -shared newer.o
  app: main.o liblevel.so
when:
  - dialect: {common-vs-library-bss: common}
    run: {exit: 40, replace: {liblevel.so: libnewer.so}}
  - dialect: {common-vs-library-bss: library}
    run: {exit: 42, replace: {liblevel.so: libnewer.so}}
