title: The entries of .ctors may or may not make an init array where no input has one
rule: layout.ctors
sources:
  main.c: |
    typedef void (*Entry)(void);
    extern Entry __init_array_start[], __init_array_end[];
    static void older(void) {}
    __attribute__((used, section(".ctors"))) static Entry in_ctors = older;
    int main(void) { return 41 + (__init_array_end - __init_array_start); }
when:
  - dialect: {ctors: run, ctors-alone: run}
    run: {exit: 42}
  - dialect: {ctors-alone: ignored}
    run: {exit: 41}
  - dialect: {ctors: ignored}
    run: {exit: 41}
