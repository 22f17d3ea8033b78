title: The first call through the PLT fills the GOT slot, and the second skips the resolver
rule: plt.lazy
runtime: libc
sources:
  greet.c: |
    #include <stdio.h>
    void greet(int times) { printf("hello %d\n", times); }
    void part(void) { puts("bye"); }
  main.c: |
    void greet(int), part(void);
    int main(int argc, char **argv) {
      greet(1);
      greet(2);
      if (argc > 9) part();
      return 0;
    }
link:
  libgreet.so: -shared greet.o
  app: -pie -z lazy main.o libgreet.so
expect:
  app:
    needed: [libgreet.so]
    resolves: {greet: libgreet.so}
    relocations:
      - {type: jump_slot, symbol: greet}
run:
  exit: 0
  stdout: |
    hello 1
    hello 2
  got:
    - at: enter main
      slots: {greet: lazy, part: lazy}
    - at: leave greet
      slots: {greet: libgreet.so, part: lazy}
  binds: {greet: 1, part: 0}
