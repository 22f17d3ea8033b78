title: Constructors run by priority, whether it is written with leading zeros or not
rule: layout.init-order
runtime: libc
sources:
  main.c: |
    int order;
    static void early(void) { order += order > 1 ? 100 : 1; }
    static void late(void) { order *= 10; }
    __attribute__((section(".init_array.300"), used)) static void (*second)(void) = late;
    __attribute__((section(".init_array.200"), used)) static void (*first)(void) = early;
    int main(void) { return order; }
  other.c: |
    extern int order;
    static void early(void) { order++; }
    __attribute__((section(".init_array.00200"), used)) static void (*first)(void) = early;
run: {exit: 20}
