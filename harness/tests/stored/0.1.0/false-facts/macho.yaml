title: False facts about a Mach-O output, each of which gives a finding
format: macho
arch: x86_64
sources:
  lib.c: "int price(void) { return 1; }"
  main.c: |
    int price(void), value = 7, *pointer = &value, (*kept)(void);
    int fake(void) { return 2; }
    int main(void) { return price(); }
matrix:
  - files:
      expect:
        app:
          contains: missing
          lacks: price
          header: {flags: {pie: false}}
          commands: {main: absent, id_dylib: present, load_dylib: other.dylib}
          sections: {__text: absent, __none: present, __data: {size: 1}, __la_symbol_ptr: {indirect: [_none]}}
          symbols: {_value: {section: __text}}
          relocations: [{type: lazy-bind, absent: true}, {type: bind, symbol: _price}]
          segments: [{name: __NONE}, {name: __TEXT, absent: true}, {holds: _main, flags: RW}]
    plan:
      expect:
        app:
          header: {type: dylib, entry: _fake}
          symbols: {_none: present, _value: {bind: weak}, _price: {library: flat}}
    exports:
      expect: {app: {exports: {_main: false, _none: true}, needed: []}}
    slots:
      run:
        binds: {_price: 2}
        got:
          - {at: enter _main, slots: {_price: libshop.dylib}}
          - {at: leave _main, slots: {_price: lazy, _none: lazy}}
          - {at: enter _fake, slots: {_price: lazy}}
    rebinding:
      run:
        exit: 1
        rebind:
          - {at: enter _main, slot: _none, to: _fake}
          - {at: enter _main, slot: _price, to: _none}
          - {at: enter _main, slot: _price, to: _fake, keep: _none}
link:
  libshop.dylib: -dylib lib.o
  app: main.o libshop.dylib
