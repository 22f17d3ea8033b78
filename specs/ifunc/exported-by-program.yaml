title: An IFUNC that a program exports serves a library, whether or not the program uses it
rule: relocation.ifunc
matrix:
  - unused: {USE: "18"}
    called: {USE: work()}
sources:
  lib.c: "int work(void) { return 1; } int use(void) { return work(); }"
  main.c: |
    static int chosen(void) { return 18; }
    static int (*choose(void))(void) { return chosen; }
    int work(void) __attribute__((ifunc("choose")));
    int use(void);
    int main(void) { return use() + USE; }
link:
  libuse.so: -shared -z lazy lib.o
  app: main.o libuse.so
run:
  exit: 36
