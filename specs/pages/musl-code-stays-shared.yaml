title: Under musl and its C library too, a library's code is shared and its GOT is not
rule: pages.shared
runtime: libc
loader: musl
sources:
  greet.c: |
    #include <stdio.h>
    __attribute__((aligned(4096))) void greet(void) { puts("hello"); }
  main.c: |
    void greet(void);
    int main(void) { greet(); return 0; }
link:
  libgreet.so: -shared greet.o
  app: -pie main.o libgreet.so
run:
  stdout: |
    hello
  pages:
    - at: leave greet
      of: libgreet.so
      holding: {greet: shared}
      got: copied
