title: Each file's part of a section keeps its own alignment
rule: layout.alignment
sources:
  odd.c: |
    char odd_data[3] = "ab", odd_zeros[5];
  aligned.c: |
    __attribute__((aligned(256))) char data[1] = {1};
    __attribute__((aligned(1024))) char zeros[1];
    __attribute__((aligned(128))) void code(void) {}
  main.c: |
    extern char data[], zeros[];
    void code(void);
    int fits(void *address, int alignment) { return !((unsigned long)address & (alignment - 1)); }
    void *start_of(void *function) { return (void *)((unsigned long)function & ~1); } /* Thumb's bit. */
    int main(void) { return fits(data, 256) + 2 * fits(zeros, 1024) + 4 * fits(start_of(code), 128); }
run:
  exit: 7
