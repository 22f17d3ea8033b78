title: "-l tries each folder of -L in turn, for a shared library and then an archive"
rule: link.library-search
matrix:
  - folders-in-order: {OPTIONS: -Lsecond -Lfirst -lpick, RESULT: 2}
    earlier-archive: {OPTIONS: -Lfirst -L. -lpick, RESULT: 1}
    folder-given-later: {OPTIONS: -lpick -Lsecond, RESULT: 2}
    exact-name: {OPTIONS: "-L. -l:libpick.a", RESULT: 2}
    static: {OPTIONS: -static -L. -lpick, RESULT: 2}
    dynamic-again: {OPTIONS: -Bstatic -Bdynamic -L. -lpick, RESULT: 3}
    state-popped: {OPTIONS: --push-state -Bstatic --pop-state -L. -lpick, RESULT: 3}
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  one.c: "int pick(void) { return 1; }"
  two.c: "int pick(void) { return 2; }"
  three.c: "int pick(void) { return 3; }"
link:
  first/libpick.a: one.o
  second/libpick.a: two.o
  libpick.a: two.o
  libpick.so: -shared three.o
  app: main.o OPTIONS
run:
  exit: RESULT
