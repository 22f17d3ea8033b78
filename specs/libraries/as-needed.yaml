title: "--as-needed drops an unused library, until --no-as-needed"
rule: library.as-needed
sources:
  used.c: "int used(void) { return 9; }"
  idle.c: "int idle(void) { return 1; }"
  kept.c: "int kept(void) { return 2; }"
  main.c: |
    int used(void);
    int main(void) { return used(); }
link:
  libused.so: -shared used.o
  libidle.so: -shared idle.o
  libkept.so: -shared kept.o
  app: main.o --as-needed libidle.so libused.so --no-as-needed libkept.so
expect:
  app:
    needed: [libused.so, libkept.so]
run:
  exit: 9
