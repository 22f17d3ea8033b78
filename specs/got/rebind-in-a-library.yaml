title: A library's calls to its own exported function can be diverted too, as they go through its slot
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
    int main(void) { return work() + 2 * total(); }
link:
  libshop.so: -shared -z lazy shop.o
  app: -pie main.o libshop.so
run:
  rebind:
    - {at: enter main, of: libshop.so, slot: price, to: fake_price, keep: real_price}
  got:
    - {at: leave main, of: libshop.so, slots: {price: fake_price in app}}
    - {at: leave main, slots: {price: libshop.so}}
  exit: 23
