title: A Mach-O program and its library
format: macho
arch: x86_64
sources:
  lib.c: "int price(void) { return 5; }"
  spare.c: "int spare(void) { return 0; }"
  main.c: |
    int price(void), spare(void), (*real_price)(void);
    int fake_price(void) { return real_price() + 100; }
    int later(void) { return price(); }
    int main(void) { int before = price(); return before + later() + spare(); }
link:
  libspare.a: spare.o
  libshop.dylib: -dylib lib.o
  app: main.o libspare.a libshop.dylib
expect:
  main.o:
    header: {type: object, machine: x86_64}
    relocations: [{section: __text, type: X86_64_RELOC_BRANCH, symbol: _price}]
  libshop.dylib:
    exports: {_price: true, _main: false}
    commands: {id_dylib: libshop.dylib, main: absent}
  app:
    header: {type: execute, entry: _main, flags: {pie: true}}
    resolves: {_price: libshop.dylib}
    members: [libspare.a(spare.o)]
    needed: [libshop.dylib]
    segments: [{name: __TEXT, holds: _main, flags: RX}, {holds: _real_price, without: X}]
    symbols: {_price: {library: libshop.dylib}, _main: {bind: global, section: __text}}
    sections: {__la_symbol_ptr: {size: 8, indirect: [_price]}}
    relocations: [{type: lazy-bind, symbol: _price}]
run:
  exit: 110
  binds: {_price: 1}
  rebind:
    - {at: enter _later, slot: _price, to: _fake_price, keep: _real_price}
  got:
    - {at: enter _main, slots: {_price: lazy}}
