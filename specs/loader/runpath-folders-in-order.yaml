title: The folders of DT_RUNPATH are tried in the order of the -rpath options
rule: load.search
sources:
  one.c: int which(void) { return 1; }
  two.c: int which(void) { return 2; }
  main.c: |
    int which(void);
    int main(void) { return which(); }
link:
  one/libwhich.so: -shared -soname libwhich.so one.o
  two/libwhich.so: -shared -soname libwhich.so two.o
  app: >-
    -pie main.o one/libwhich.so --enable-new-dtags
    -rpath $ORIGIN/empty -rpath $ORIGIN/two -rpath $ORIGIN/one
run:
  exit: 2
