title: The loader's patches touch the pointers of a table, and not the numbers between them
rule: relocation.dynamic-is-valid
sources:
  lib.c: "int theirs[2] = {1, 20};"
  main.c: |
    extern int theirs[];
    static int ours[2] = {1, 10};
    struct { long before; int *own; long between; int *other; long after; } table = {3, ours + 1, 4, theirs + 1, 5};
    int main(void) { return table.before + *table.own + table.between + *table.other + table.after; }
link:
  libtheirs.so: -shared lib.o
  app: -pie main.o libtheirs.so
run:
  exit: 42
