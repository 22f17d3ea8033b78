title: A program and its library reach the same thread-local variable
rule: relocation.tls
runtime: libc
sources:
  lib.c: |
    __thread int depth = 7;
    static __thread int calls = 1;
    int deeper(void) { return depth += calls++; }
  main.c: |
    extern __thread int depth;
    int deeper(void);
    int main(void) { depth += 10; deeper(); deeper(); return depth; }
link:
  libdepth.so: -shared lib.o
  app: -pie main.o libdepth.so
expect:
  libdepth.so:
    segments:
      - {type: tls, holds: depth}
run:
  exit: 20
