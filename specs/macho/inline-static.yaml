title: The static variable of an inline function is one for all images
format: macho
rule: macho.weak-coalescing
sources:
  count.h: "inline int next() { static int count; return ++count; }"
  lib.cc: |
    #include "count.h"
    int from_library() { return next(); }
  main.cc: |
    #include "count.h"
    int from_library();
    int main() { next(); from_library(); return next(); }
link:
  libcount.dylib: -dylib lib.o
  app: main.o libcount.dylib
run: {exit: 3}
