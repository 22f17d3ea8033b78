title: Binding a call writes to the GOT, and the calling code stays shared
rule: pages.shared
sources:
  greet.c: int greet(void) { return 3; }
  main.c: |
    int greet(void);
    __attribute__((aligned(4096))) int main(void) { return greet(); }
link:
  libgreet.so: -shared greet.o
  app: -pie -z lazy main.o libgreet.so
run:
  exit: 3
  binds: {greet: 1}
  pages:
    - at: leave greet
      holding: {main: shared}
      got: copied
