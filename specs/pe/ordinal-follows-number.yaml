title: An import by ordinal gets whatever a later DLL has at that number
format: pe
rule: pe.export-ordinal
sources:
  lib.c: |
    int add(void) { return 1; }
    int erase(void) { return 2; }
  main.c: |
    int add(void);
    int main(void) { return add(); }
link:
  store.dll: /dll lib.o /export:add,@1,NONAME /export:erase,@2,NONAME
  later.dll: /dll lib.o /export:add,@2,NONAME /export:erase,@1,NONAME
  app.exe: main.o store.lib
run:
  replace: {store.dll: later.dll}
  exit: 2
  got:
    - {at: enter main, slots: {add: erase in later.dll}}
