title: Constructors run by priority, and then in the order of the link
rule: layout.init-order
sources:
  main.c: |
    extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
    static int order;
    void step(int digit) { order = order * 10 + digit; }
    __attribute__((constructor)) static void third(void) { step(3); }
    __attribute__((constructor(2000))) static void second(void) { step(2); }
    int main(void) {
      for (void (**each)(void) = __init_array_start; each < __init_array_end; each++) (*each)();
      return order == 1234 ? 42 : 1;
    }
  other.c: |
    void step(int);
    __attribute__((constructor)) static void fourth(void) { step(4); }
    __attribute__((constructor(300))) static void first(void) { step(1); }
run:
  exit: 42
