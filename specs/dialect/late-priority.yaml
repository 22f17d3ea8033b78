title: A constructor with a priority above 65535 may run before or after those with none
rule: layout.late-priority
sources:
  main.c: |
    typedef void (*Entry)(void);
    extern Entry __init_array_start[];
    static void plain(void) {}
    static void late(void) {}
    __attribute__((used, section(".init_array"))) static Entry unnumbered = plain;
    __attribute__((used, section(".init_array.65537"))) static Entry numbered = late;
    int main(void) {
      Entry *volatile first = __init_array_start;
      return *first == late ? 41 : 42;
    }
when:
  - dialect: {late-priority: before}
    run: {exit: 41}
  - dialect: {late-priority: after}
    run: {exit: 42}
