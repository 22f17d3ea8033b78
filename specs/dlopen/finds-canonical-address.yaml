title: dlsym gives the address that a program's code has fixed for a library's function
rule: relocation.one-address
runtime: libc
matrix:
  - function: {WORK: "int work(void) { return chosen(); }"}
    ifunc: {WORK: 'int work(void) __attribute__((ifunc("choose")));'}
sources:
  lib.c: |
    static int chosen(void) { return 42; }
    static int (*choose(void))(void) { return chosen; }
    WORK
  main.c: |
    #define _GNU_SOURCE
    #include <dlfcn.h>
    int work(void);
    int main(void) { int (*volatile own)(void) = work; return dlsym(RTLD_DEFAULT, "work") == own ? own() : 1; }
link:
  libwork.so: -shared lib.o
  app: main.o libwork.so -ldl
run:
  exit: 42
