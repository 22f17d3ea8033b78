title: With glibc, a loaded library whose DT_SONAME is the needed name serves, whatever its file is called
rule: load.search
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
  exit: 2
