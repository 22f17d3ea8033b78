title: An import library has no thunk for data, so a variable must be declared dllimport
format: pe
rule: pe.import-library
sources:
  lib.c: |
    __declspec(dllexport) int counter = 3;
    __declspec(dllexport) int work(void) { return 1; }
  main.c: |
    extern int counter;
    int main(void) { return counter; }
link:
  count.dll: /dll lib.o
  app.exe: main.o count.lib
expect:
  count.lib:
    symbols: {__imp_counter: present, counter: absent, __imp_work: present, work: {type: func}}
  app.exe:
    error: {kind: undefined, symbol: counter}
