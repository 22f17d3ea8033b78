title: At a fixed address, a constant table of pointers needs no patching and stays shared
rule: pages.shared
sources:
  main.c: |
    static const int number = 4;
    __attribute__((aligned(4096))) const int *const pointers[512] = {&number};
    int main(void) { volatile int index = 0; return *pointers[index]; }
run:
  exit: 4
  pages:
    - at: leave main
      holding: {pointers: shared}
