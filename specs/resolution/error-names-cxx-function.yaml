title: A refusal names a C++ function, mangled or not
rule: link.error-names-symbol
sources:
  main.cc: "namespace shop { int price(int); } int main() { return shop::price(1); }"
expect:
  app:
    error: {kind: undefined, symbol: _ZN4shop5priceEi}
