title: Where .ctors run, the entries of one section run from the last to the first
rule: layout.ctors
sources:
  main.c: |
    typedef int (*Entry)(void);
    static int one(void) { return 1; }
    static int two(void) { return 2; }
    static int three(void) { return 3; }
    __attribute__((used, section(".init_array.00101"))) static Entry first = one;
    __attribute__((used, section(".ctors"), aligned(sizeof(Entry)))) static Entry older[] = {three, two};
    extern Entry __init_array_start[], __init_array_end[];
    int main(void) {
      int order = 0;
      for (int i = 0; i < __init_array_end - __init_array_start; i++) order = 10 * order + __init_array_start[i]();
      return order;
    }
when:
  - {dialect: {ctors: run}, run: {exit: 123}}
  - {dialect: {ctors: ignored}, run: {exit: 1}}
