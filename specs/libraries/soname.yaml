title: A program asks for a library by its SONAME, and not by the name of the file that it was linked to
rule: library.soname
sources:
  old.c: "int release(void) { return 1; }"
  new.c: "int release(void) { return 2; }"
  main.c: |
    int release(void);
    int main(void) { return release(); }
link:
  libx.so: -shared -soname libx.so.1 old.o
  libx.so.1: -shared -soname libx.so.1 new.o
  app: main.o libx.so
expect:
  libx.so:
    dynamic: {soname: libx.so.1}
  app:
    dynamic: {needed: libx.so.1}
run:
  exit: 2
