title: False facts about a PE output, each of which gives a finding
format: pe
sources:
  lib.c: "__declspec(dllexport) int price(void) { return 1; }"
  main.c: |
    __declspec(dllimport) int price(void);
    int value = 7, *pointer = &value;
    int main(void) { return price(); }
matrix:
  - files:
      expect:
        app.exe:
          contains: missing
          lacks: price
          sections: {.text: absent, .none: present, .data: {type: code, flags: R}}
          relocations: [{type: IMAGE_REL_BASED_DIR64, absent: true}, {type: IMAGE_REL_BASED_HIGHLOW}]
    header:
      expect: {app.exe: {header: {type: dll, base: 0x10000, movable: false}}}
    exports:
      expect: {shop.dll: {exports: {price: {ordinal: 9}}}}
    imports:
      expect: {app.exe: {imports: {price: absent, none: present}, needed: []}}
link:
  shop.dll: /dll lib.o
  app.exe: main.o shop.lib
