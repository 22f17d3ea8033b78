title: "-rpath is written as DT_RUNPATH or as DT_RPATH, with $ORIGIN left for the loader"
rule: library.soname
sources:
  lib.c: "int work(void) { return 5; }"
  main.c: |
    int work(void);
    int main(void) { return work(); }
link:
  lib/libwork.so: -shared lib.o
  app: -rpath $ORIGIN/lib main.o -Llib -lwork
run:
  exit: 5
when:
  - dialect: {rpath-tag: runpath}
    expect: {app: {dynamic: {runpath: $ORIGIN/lib}}}
  - dialect: {rpath-tag: rpath}
    expect: {app: {dynamic: {rpath: $ORIGIN/lib, runpath: absent}}}
