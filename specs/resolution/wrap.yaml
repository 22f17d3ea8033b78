title: Under --wrap a call reaches the wrapper, and the wrapper reaches the original
rule: resolution.wrap
needs: [--wrap=price]
sources:
  main.c: |
    int price(void);
    int main(void) { return price(); }
  price.c: |
    int price(void) { return 30; }
  tax.c: |
    int __real_price(void);
    int __wrap_price(void) { return __real_price() + 3; }
link:
  app: --wrap=price main.o price.o tax.o
run:
  exit: 33
