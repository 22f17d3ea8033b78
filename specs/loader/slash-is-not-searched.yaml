title: A needed name with a slash in it is a path, and no folder is searched for it
rule: load.search
sources:
  one.c: int which(void) { return 1; }
  two.c: int which(void) { return 2; }
  main.c: |
    int which(void);
    int main(void) { return which(); }
link:
  one/libwhich.so: -shared one.o
  two/one/libwhich.so: -shared two.o
  two/libwhich.so: -shared two.o
  app: -pie main.o one/libwhich.so
run:
  env: {LD_LIBRARY_PATH: two}
  exit: 1
