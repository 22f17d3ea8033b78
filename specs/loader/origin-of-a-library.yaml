title: In a library's DT_RUNPATH, $ORIGIN is the library's folder and not the program's
rule: load.search
sources:
  near.c: int inner(void) { return 1; }
  far.c: int inner(void) { return 2; }
  outer.c: |
    int inner(void);
    int outer(void) { return inner(); }
  main.c: |
    int outer(void);
    int main(void) { return outer(); }
link:
  lib/private/libinner.so: -shared -soname libinner.so near.o
  private/libinner.so: -shared -soname libinner.so far.o
  lib/libouter.so: >-
    -shared -soname libouter.so outer.o private/libinner.so
    --enable-new-dtags -rpath $ORIGIN/private
  app: -pie main.o lib/libouter.so -rpath-link private --enable-new-dtags -rpath $ORIGIN/lib
run:
  exit: 1
