title: A C++ name spells out its namespace and its class
rule: object.mangling
sources:
  shape.h: |
    namespace N { struct C { int f(int); }; int f(int); }
  main.cc: |
    #include "shape.h"
    int main() { return N::C().f(1) + N::f(1); }
  method.cc: |
    #include "shape.h"
    int N::C::f(int) { return 20; }
  free.cc: |
    #include "shape.h"
    int N::f(int) { return 1; }
expect:
  app:
    resolves: {_ZN1N1C1fEi: method.o, _ZN1N1fEi: free.o}
run:
  exit: 21
