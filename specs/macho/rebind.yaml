title: A rebound pointer diverts the program's later calls, and not those inside the dylib
format: macho
rule: load.rebind
sources:
  lib.c: |
    int price(void) { return 5; }
    int inside(void) { return price(); }
  main.c: |
    int price(void), inside(void);
    int (*real_price)(void);
    int fake_price(void) { return real_price() + 100; }
    int later(void) { return price() + inside(); }
    int main(void) { int before = BEFORE; return before + later(); }
matrix:
  - bound: {BEFORE: price(), HELD: libshop.dylib}
    lazy: {BEFORE: "5", HELD: lazy}
    chains: {BEFORE: price(), HELD: libshop.dylib, OPTION: -fixup_chains, needs: -fixup_chains}
link:
  libshop.dylib: -dylib lib.o
  app: OPTION main.o libshop.dylib
run:
  exit: 115
  rebind:
    - {at: enter _later, slot: _price, to: _fake_price, keep: _real_price}
  got:
    - {at: enter _later, slots: {_price: HELD}}
    - {at: leave _later, slots: {_price: _fake_price in app, _inside: libshop.dylib}}
