title: A static program's IRELATIVE records stay between their bounds under Android's packing
rule: relocation.ifunc
needs: [--pack-dyn-relocs=android]
runtime: libc
sources:
  main.c: |
    static int chosen(void) { return 42; }
    static void *choose(void) { return chosen; }
    int work(void) __attribute__((ifunc("choose")));
    int main(void) { return work(); }
arch: [x86_64]
link:
  app: -static --pack-dyn-relocs=android main.o
run:
  exit: 42
