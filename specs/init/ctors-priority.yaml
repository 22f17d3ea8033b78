title: Where .ctors run, a priority counts down from 65535 and takes its place among the others
rule: layout.ctors
sources:
  main.c: |
    #define ENTRY(number, where) \
      static int f##number(void) { return number; } \
      __attribute__((used, section(where))) static int (*e##number)(void) = f##number;
    ENTRY(3, ".init_array.00200") ENTRY(2, ".ctors.65385") ENTRY(1, ".init_array.00101")
    extern int (*__init_array_start[])(void), (*__init_array_end[])(void);
    int main(void) {
      int order = 0;
      for (int i = 0; i < __init_array_end - __init_array_start; i++) order = 10 * order + __init_array_start[i]();
      return order;
    }
when:
  - {dialect: {ctors: run}, run: {exit: 123}}
  - {dialect: {ctors: ignored}, run: {exit: 13}}
