title: An inline function's static variable is one variable in a program and its libraries
rule: export.preemptible
sources:
  count.h: "inline int &count() { static int value; return value; }"
  lib.cc: |
    #include "count.h"
    void add() { count() += 2; }
  main.cc: |
    #include "count.h"
    void add();
    int main() { count() = 40; add(); return count(); }
link:
  libadd.so: -shared lib.o
  app: -pie main.o libadd.so
run:
  exit: 42
