title: musl too initialises libraries before the modules that need them
rule: load.init-order
runtime: libc
loader: musl
sources:
  announce.h: |
    #include <stdio.h>
    #define ANNOUNCE(name) \
      __attribute__((constructor)) static void up(void) { puts("up " name); } \
      __attribute__((destructor)) static void down(void) { puts("down " name); }
  base.c: |
    #include "announce.h"
    ANNOUNCE("base")
  top.c: |
    #include "announce.h"
    ANNOUNCE("top")
  main.c: |
    #include "announce.h"
    ANNOUNCE("app")
    int main(void) { puts("main"); return 0; }
link:
  libbase.so: -shared base.o
  libtop.so: -shared top.o libbase.so
  app: -pie main.o libbase.so libtop.so -rpath-link .
run:
  exit: 0
  stdout: |
    up base
    up top
    up app
    main
    down app
    down top
    down base
