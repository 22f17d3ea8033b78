title: With glibc, a program's DT_RUNPATH does not serve the needs of its libraries
rule: load.search
sources:
  inner.c: int inner(void) { return 40; }
  outer.c: |
    int inner(void);
    int outer(void) { return inner() + 2; }
  main.c: |
    int outer(void);
    int main(void) { return outer(); }
link:
  lib/libinner.so: -shared -soname libinner.so inner.o
  lib/libouter.so: -shared -soname libouter.so outer.o lib/libinner.so
  app: -pie main.o lib/libouter.so -rpath-link lib --enable-new-dtags -rpath $ORIGIN/lib
run:
  exit: 127
