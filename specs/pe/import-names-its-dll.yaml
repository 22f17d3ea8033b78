title: Each import names its DLL, so two DLLs may export one name and neither replaces the other
format: pe
rule: pe.import
sources:
  red.c: |
    __declspec(dllexport) int colour(void) { return 1; }
  blue.c: |
    __declspec(dllexport) int colour(void) { return 2; }
  paint.c: |
    int colour(void);
    __declspec(dllexport) int paint(void) { return colour(); }
  main.c: |
    int colour(void), paint(void);
    int main(void) { return 10 * colour() + paint(); }
link:
  red.dll: /dll red.o
  blue.dll: /dll blue.o
  paint.dll: /dll paint.o blue.lib
  app.exe: main.o red.lib blue.lib paint.lib
expect:
  app.exe:
    needed: [red.dll, paint.dll]
run:
  exit: 12
  got:
    - {at: enter main, slots: {colour: red.dll}}
    - {at: enter main, of: paint.dll, slots: {colour: blue.dll}}
