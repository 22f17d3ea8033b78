title: Code of the large model calls its own IFUNC, and takes its address
rule: link.sound-link-succeeds
arch: x86_64
cflags: -fPIC -mcmodel=large
sources:
  main.c: |
    static int chosen(void) { return 21; }
    static void *resolve(void) { return chosen; }
    int half(void) __attribute__((ifunc("resolve")));
    int main(void) { int (*volatile pointer)(void) = half; return half() + pointer(); }
link:
  app: -pie main.o
