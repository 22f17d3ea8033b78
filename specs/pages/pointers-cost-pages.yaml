title: In a library, a constant table of numbers stays shared and a constant table of pointers does not
rule: pages.shared
sources:
  tables.c: |
    __attribute__((aligned(4096))) const long numbers[512] = {4};
    __attribute__((aligned(4096))) const long *const pointers[512] = {numbers};
    int first(void) { return *pointers[0]; }
  main.c: |
    int first(void);
    int main(void) { return first(); }
link:
  libtables.so: -shared tables.o
  app: -pie main.o libtables.so
run:
  exit: 4
  pages:
    - at: enter main
      of: libtables.so
      holding: {numbers: shared, pointers: copied}
