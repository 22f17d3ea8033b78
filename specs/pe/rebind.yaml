title: A patched slot diverts the program's later calls, and not those inside the DLL
format: pe
rule: load.rebind
sources:
  lib.c: |
    __declspec(dllexport) int price(void) { return 5; }
    __declspec(dllexport) int inside(void) { return price(); }
  main.c: |
    int price(void), inside(void);
    int (*real_price)(void);
    int fake_price(void) { return real_price() + 100; }
    int later(void) { return price() + inside(); }
    int main(void) { int before = price(); return before + later(); }
link:
  shop.dll: /dll lib.o
  app.exe: OPTION main.o shop.lib
matrix:
  - at-start: {OPTION: ""}
    delayed: {OPTION: "/delayload:shop.dll"}
run:
  exit: 115
  rebind:
    - {at: enter later, slot: price, to: fake_price, keep: real_price}
  got:
    - {at: enter later, slots: {price: shop.dll}}
    - {at: leave later, slots: {price: fake_price in app.exe, inside: shop.dll}}
