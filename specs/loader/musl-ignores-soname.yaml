title: musl looks for a file of the needed name, even if a loaded library has that DT_SONAME
rule: load.search
loader: musl
sources:
  one.c: int which(void) { return 1; }
  two.c: int which(void) { return 2; }
  main.c: |
    int which(void);
    int main(void) { return which(); }
link:
  libwhich.so: -shared -soname libwhich.so one.o
  libother.so: -shared -soname libwhich.so two.o
  app: -pie main.o libwhich.so
run:
  env: {LD_PRELOAD: ./libother.so}
  replace: {libwhich.so: absent}
  exit: 127
