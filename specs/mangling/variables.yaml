title: A C++ variable's name is mangled in a namespace and not at the top level
rule: object.mangling
sources:
  values.cc: |
    int gv = 5;
    namespace N { int nv = 30; }
  main.c: |
    extern int gv, _ZN1N2nvE;
    int main(void) { return gv + _ZN1N2nvE; }
expect:
  values.o:
    symbols: {gv: {type: object}, _ZN1N2nvE: {type: object}, nv: absent}
run:
  exit: 35
