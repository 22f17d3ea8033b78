title: A PE program and its DLL
format: pe
sources:
  lib.c: "__declspec(dllexport) int greet(void) { return 6; }"
  main.c: |
    __declspec(dllimport) int greet(void);
    __attribute__((section(".list$b"))) int second = 2;
    __attribute__((section(".list$a"))) int first = 1;
    int *pointer = &first;
    int main(void) { return greet() + greet(); }
link:
  greet.dll: /dll lib.o
  app.exe: /base:0x150000000 /delayload:greet.dll main.o greet.lib
expect:
  main.o:
    symbols: {main: {bind: global, type: func, section: .text}}
    relocations: [{type: IMAGE_REL_AMD64_ADDR64, symbol: first}]
  greet.dll:
    header: {type: dll}
    exports: {greet: {noname: false, data: false, forward: none}}
  app.exe:
    header: {type: exe, base: 0x150000000, movable: true}
    sections: {.text: {type: code, flags: RX}}
    relocations: [{type: IMAGE_REL_BASED_DIR64}]
    resolves: {__imp_greet: greet.dll}
    imports: {greet: {dll: greet.dll, delayed: true}}
    order: [first, second]
run:
  exit: 12
  base: moved
  got:
    - {at: enter main, slots: {greet: lazy}}
  binds: {greet: 1}
