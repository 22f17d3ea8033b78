title: Every object has a copy of an inline function and its static variable, and one of each is kept
format: pe
rule: comdat.one-group-kept
sources:
  count.h: |
    extern "C" inline int count() { static int calls = 10; return ++calls; }
  main.cc: |
    #include "count.h"
    int other();
    int main() { count(); return other(); }
  other.cc: |
    #include "count.h"
    int other() { return count(); }
expect:
  main.o:
    symbols:
      count: {bind: global, comdat: any}
  app.exe:
    resolves: {count: main.o}
run: {exit: 12}
