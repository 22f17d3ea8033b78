title: Debug and unwind records of a dropped inline function do not stop the link
rule: table.unloaded
cflags: -g
sources:
  twice.h: "inline int twice(int x) { return 2 * x; }"
  main.cc: |
    #include "twice.h"
    int other();
    int main() { return twice(20) + other(); }
  other.cc: |
    #include "twice.h"
    int other() { return twice(1); }
run:
  exit: 42
