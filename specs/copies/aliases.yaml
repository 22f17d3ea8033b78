title: A copy takes all the variable's names with it, so a store through one is seen through the others
rule: relocation.copy
matrix:
  - weak-to-strong: {READ: count, WRITTEN: real_count}
    weak-to-weak: {READ: count, WRITTEN: other}
    strong-to-weak: {READ: real_count, WRITTEN: other}
sources:
  lib.c: |
    int real_count = 1;
    extern int count __attribute__((weak, alias("real_count")));
    extern int other __attribute__((weak, alias("real_count")));
    void set(int value) { WRITTEN = value; }
  main.c: "extern int READ; void set(int); int main(void) { set(42); return READ; }"
link:
  libcount.so: -shared lib.o
  app: main.o libcount.so
run:
  exit: 42
