title: musl searches LD_LIBRARY_PATH even before DT_RPATH
rule: load.search
loader: musl
sources:
  one.c: int which(void) { return 1; }
  two.c: int which(void) { return 2; }
  main.c: |
    int which(void);
    int main(void) { return which(); }
link:
  one/libwhich.so: -shared -soname libwhich.so one.o
  two/libwhich.so: -shared -soname libwhich.so two.o
  app: -pie main.o one/libwhich.so --disable-new-dtags -rpath $ORIGIN/one
run:
  env: {LD_LIBRARY_PATH: two}
  exit: 2
