title: A C++ inline function is weak in every file that uses it, and all share one static local
rule: comdat.one-group-kept
sources:
  next.h: |
    inline int next() { static int count; return ++count; }
  main.cc: |
    #include "next.h"
    int other();
    int main() { next(); other(); return next(); }
  other.cc: |
    #include "next.h"
    int other() { return next(); }
expect:
  other.o:
    symbols:
      _Z4nextv: {bind: weak, section: .text._Z4nextv}
    sections:
      .text._Z4nextv: {flags: AXG}
run:
  exit: 3
