title: Two dylibs export one name, and each client gets the one that it was linked with
format: macho
rule: macho.two-level-namespace
sources:
  one.c: "int pick(void) { return 1; }"
  two.c: "int pick(void) { return 20; }"
  user.c: "int pick(void); int user(void) { return pick(); }"
  main.c: "int pick(void), user(void); int main(void) { return pick() + user(); }"
link:
  libone.dylib: -dylib one.o
  libtwo.dylib: -dylib two.o
  libuser.dylib: -dylib user.o libtwo.dylib
  app: main.o libone.dylib libuser.dylib
expect:
  libuser.dylib: {symbols: {_pick: {library: libtwo.dylib}}}
  app: {symbols: {_pick: {library: libone.dylib}}}
run:
  exit: 21
  got:
    - {at: leave _main, slots: {_pick: libone.dylib}}
    - {at: leave _main, of: libuser.dylib, slots: {_pick: libtwo.dylib}}
