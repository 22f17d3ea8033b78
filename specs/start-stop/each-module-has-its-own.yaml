title: A library's __start_x is its own, though the program has a section of that name
rule: layout.start-stop
sources:
  table.h: "extern int __start_digits[], __stop_digits[];"
  lib.c: |
    #include "table.h"
    __attribute__((used, section("digits"))) static int entry = 2;
    int theirs(void) { return __start_digits[0] * (__stop_digits - __start_digits); }
  main.c: |
    #include "table.h"
    __attribute__((used, section("digits"))) static int entry[2] = {20, 20};
    int theirs(void);
    int main(void) { return __start_digits[0] * (__stop_digits - __start_digits) + theirs(); }
link:
  libtable.so: -shared lib.o
  app: -pie --export-dynamic main.o libtable.so
run:
  exit: 42
