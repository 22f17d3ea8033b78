title: Parameter types are spelled into a C++ name, so overloads are different symbols
rule: object.mangling
sources:
  main.cc: |
    int f(int);
    int f(double);
    int main() { return f(1) + f(1.0); }
  whole.cc: |
    int f(int) { return 10; }
  real.cc: |
    int f(double) { return 3; }
expect:
  main.o:
    symbols: {_Z1fi: {section: undefined}, _Z1fd: {section: undefined}, f: absent}
  app:
    resolves: {_Z1fi: whole.o, _Z1fd: real.o}
run:
  exit: 13
