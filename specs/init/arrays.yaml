title: An array's entries stand by the number of their priority, and then in link order
rule: layout.init-order
matrix:
  - init: {ARRAY: init_array, START: __init_array_start, END: __init_array_end}
    fini: {ARRAY: fini_array, START: __fini_array_start, END: __fini_array_end}
  - plain: {link: {app: main.o a.o b.o}}
    collected: {link: {app: --gc-sections main.o a.o b.o}}
    after-partial-link: {only: [init], link: {both.o: -r a.o b.o, app: main.o both.o}}
sources:
  entry.h: |
    #define ENTRY(number, priority) \
      static int f##number(void) { return number; } \
      __attribute__((used, section(".ARRAY" priority))) static int (*e##number)(void) = f##number;
  a.c: |
    #include "entry.h"
    ENTRY(5, "") ENTRY(4, ".1000") ENTRY(2, ".00200")
  b.c: |
    #include "entry.h"
    ENTRY(6, "") ENTRY(3, ".999") ENTRY(1, ".00101")
  main.c: |
    extern int (*START[])(void), (*END[])(void);
    int main(void) {
      for (int i = 0; i < END - START; i++) if (START[i]() != i + 1) return i + 10;
      return END - START;
    }
run:
  exit: 6
