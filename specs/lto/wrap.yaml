title: A wrapper and the function that it wraps are kept
rule: lto.visible
arch: x86_64
matrix:
  - gcc: {lto: gcc}
    clang: {lto: clang}
needs: --wrap
sources:
  main.c:
    text: "int price(void); int main(void) { return price(); }"
    cflags: -fno-lto
  wrapper.c: "int __real_price(void); int __wrap_price(void) { return __real_price() + 2; }"
  price.c: "int price(void) { return 40; }"
link:
  app: --wrap=price main.o wrapper.o price.o
run: {exit: 42}
