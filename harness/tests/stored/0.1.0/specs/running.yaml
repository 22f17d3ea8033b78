title: Facts about a run
sources:
  lib.c: "int price(void) { return 1; }"
  newer.c: "int price(void) { return 2; }"
  main.c: |
    __attribute__((aligned(4096))) char data[2 * 4096] = {1};
    int price(void), (*real_price)(void);
    int fake_price(void) { return 10 + real_price(); }
    int later(void) { data[4096] = 1; return price(); }
    int main(void) { int before = price(); return before + later(); }
link:
  libshop.so: -shared lib.o
  libnewer.so: -shared newer.o
  app: -z lazy main.o libshop.so
run:
  exit: 14
  env: {COLOUR: red}
  replace: {libshop.so: libnewer.so}
  binds: {price: 1}
  rebind:
    - {at: enter later, slot: price, to: fake_price, keep: real_price}
  got:
    - {at: enter main, nth: 1, of: app, slots: {price: lazy}, reserved: [dynamic, link-map, resolver]}
    - {at: leave main, slots: {price: fake_price in app}}
  pages:
    - {at: leave later, holding: {data+4096: copied}, got: copied}
