title: A forwarder sends the loader on to another DLL, which the program never names
format: pe
rule: pe.forwarder
sources:
  real.c: |
    __declspec(dllexport) int allocate(void) { return 33; }
  front.c: |
    __declspec(dllexport) int own(void) { return 1; }
  front.def: |
    EXPORTS
      get = real.allocate
  main.c: |
    int get(void);
    int main(void) { return get(); }
link:
  real.dll: /dll real.o
  front.dll: /dll /def:front.def front.o
  app.exe: main.o front.lib
expect:
  front.dll:
    exports: {get: {forward: real.allocate}}
    needed: []
  app.exe:
    needed: [front.dll]
run:
  exit: 33
  got:
    - {at: enter main, slots: {get: allocate in real.dll}}
