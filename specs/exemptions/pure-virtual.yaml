title: A fixed program's constant table holds a library's weak __cxa_pure_virtual
rule: relocation.one-address
arch: riscv64
sources:
  main.c: |
    __attribute__((weak)) int __cxa_pure_virtual(void);
    int (*const table[])(void) = {__cxa_pure_virtual};
    int main(void) { volatile int first = 0; return table[first](); }
  runtime.c: "int __cxa_pure_virtual(void) { return 42; }"
link:
  libruntime.so: -shared runtime.o
  app: main.o libruntime.so
run: {exit: 42}
