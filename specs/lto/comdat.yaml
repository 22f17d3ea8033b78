title: IR and an ordinary object share one copy of an inline function's variable
rule: comdat.one-group-kept
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    thin: {lto: clang-thin}
cflags: -fno-exceptions
sources:
  count.h: "inline int &count() { static int n; return n; }"
  main.cc: |
    #include "count.h"
    void add();
    extern "C" int main() { count() = 40; add(); return count(); }
  add.cc:
    text: |
      #include "count.h"
      void add() { count() += 2; }
    cflags: -fno-lto -O0
run: {exit: 42}
