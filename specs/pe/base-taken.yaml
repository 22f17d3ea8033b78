title: Of two DLLs that want one base the second is moved, and its pointers with it
format: pe
rule: pe.base-relocation
sources:
  one.c: |
    static int value = 10, *volatile pointer = &value;
    __declspec(dllexport) int one(void) { return *pointer; }
  two.c: |
    static int value = 7, *volatile pointer = &value;
    __declspec(dllexport) int two(void) { return *pointer; }
  main.c: |
    int one(void), two(void);
    int main(void) { return one() + two(); }
link:
  one.dll: /dll /base:0x180000000 one.o
  two.dll: /dll /base:0x180000000 two.o
  app.exe: main.o one.lib two.lib
run: {base: preferred, exit: 17}
