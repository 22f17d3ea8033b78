title: An IFUNC whose address is built into code has that address in data too
rule: relocation.one-address
matrix:
  - variable: {OTHER: "int (*stored)(void) = work; int (*other(void))(void) { return stored; }"}
    got-slot: {OTHER: "int (*other(void))(void) { return work; }"}
sources:
  work.c: |
    static int chosen(void) { return 42; }
    static int (*choose(void))(void) { return chosen; }
    int work(void) __attribute__((ifunc("choose")));
  main.c: |
    int work(void), (*other(void))(void);
    int main(void) { return other() == work ? work() : 1; }
  other.c: {text: "int work(void); OTHER", cflags: -fPIC}
  lib.c: "int unused;"
link:
  libunused.so: -shared lib.o  # It brings the loader, which runs the resolver.
  app: main.o other.o work.o libunused.so
run:
  exit: 42
