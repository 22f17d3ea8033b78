title: Writing a GOT slot diverts the program's later calls, and not the library's own
rule: load.rebind
sources:
  shop.c: |
    int price(void) { return 1; }
    int total(void) { return price(); }
  main.c: |
    int price(void), total(void);
    int (*real_price)(void);
    int fake_price(void) { return 10 + real_price(); }
    int work(void) { return price(); }
    int main(void) { int before = work(); return before + work() + total(); }
link:
  libshop.so: -shared shop.o
  app: -pie -z lazy main.o libshop.so
run:
  rebind:
    - {at: enter work, nth: 2, slot: price, to: fake_price, keep: real_price}
  got:
    - {at: leave work, slots: {price: libshop.so}}
    - {at: leave work, nth: 2, slots: {price: fake_price in app}}
  exit: 13
