title: The entries of .ctors may or may not join .init_array
rule: layout.ctors
sources:
  main.c: |
    typedef void (*Entry)(void);
    extern Entry __init_array_start[], __init_array_end[];
    static void modern(void) {}
    static void older(void) {}
    __attribute__((used, section(".init_array"))) static Entry in_array = modern;
    __attribute__((used, section(".ctors"))) static Entry in_ctors = older;
    int main(void) { return 40 + (__init_array_end - __init_array_start); }
when:
  - dialect: {ctors: run}
    run: {exit: 42}
  - dialect: {ctors: ignored}
    run: {exit: 41}
