title: Sections whose names differ after a $ become one, in the order of their names
format: pe
rule: pe.grouped-sections
sources:
  main.c: |
    __attribute__((section(".steps$z"))) int last[4] = {-1};
    __attribute__((section(".steps$a"))) int first[4] = {1};
    int main(void) {
      int digits = 0;
      for (volatile int *at = first; *at >= 0; at++)
        if (*at) digits = digits * 10 + *at;
      return digits;
    }
  late.c: |
    __attribute__((section(".steps$n"))) int third = 3;
  early.c: |
    __attribute__((section(".steps$m"))) int second = 2;
expect:
  app.exe:
    sections: {.steps: {flags: RW}, .steps$a: absent}
    order: [first, second, third, last]
run: {exit: 123}
