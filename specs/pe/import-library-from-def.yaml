title: An import library can be made from a .def file alone, so two DLLs can import from each other
format: pe
rule: pe.import-library
sources:
  odd.def: |
    LIBRARY odd.dll
    EXPORTS
      odd
  even.c: |
    int odd(int);
    __declspec(dllexport) int even(int n) { return n ? odd(n - 1) : 50; }
  odd.c: |
    int even(int);
    int odd(int n) { return n ? even(n - 1) : 51; }
  main.c: |
    int even(int);
    int main(void) { return even(5); }
link:
  promise.lib: odd.def
  even.dll: /dll even.o promise.lib
  odd.dll: /dll /def:odd.def odd.o even.lib
  app.exe: main.o even.lib
expect:
  even.dll: {needed: [odd.dll]}
  odd.dll: {needed: [even.dll]}
run: {exit: 51}
