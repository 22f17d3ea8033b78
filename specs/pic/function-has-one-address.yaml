title: A library's function has one address, even if the program's code fixes it
rule: relocation.one-address
sources:
  lib.c: |
    int work(void) { return 5; }
    int is_work(int (*function)(void)) { return function == work; }
  main.c: |
    int work(void), is_work(int (*)(void));
    int main(void) { return 10 * is_work(work) + work(); }
link:
  libwork.so: -shared lib.o
  app: main.o libwork.so
run:
  exit: 15
