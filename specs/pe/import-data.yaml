title: A DLL's variable is reached through its slot and is never copied
format: pe
rule: pe.import
sources:
  lib.c: |
    __declspec(dllexport) int counter = 3;
    __declspec(dllexport) int read_counter(void) { return counter; }
  main.c: |
    __declspec(dllimport) int counter;
    __declspec(dllimport) int read_counter(void);
    int main(void) { counter += 10; return read_counter(); }
link:
  count.dll: /dll lib.o
  app.exe: main.o count.lib
expect:
  count.dll:
    exports: {counter: {data: true}, read_counter: {data: false}}
run:
  exit: 13
  got:
    - {at: enter main, slots: {counter: count.dll}}
