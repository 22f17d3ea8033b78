title: A program's DT_RPATH also serves the needs of its libraries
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
  app: -pie main.o lib/libouter.so -rpath-link lib --disable-new-dtags -rpath $ORIGIN/lib
run:
  exit: 42
