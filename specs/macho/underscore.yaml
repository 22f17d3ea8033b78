title: Names of C and of C++ get an underscore, and one given with asm does not
format: macho
rule: macho.symbols
sources:
  main.cc: |
    int twice(int n) { return 2 * n; }
    extern "C" int plain() { return 1; }
    int bare() asm("bare");
    int bare() { return 3; }
    int main() { return twice(4) + plain() + bare(); }
expect:
  main.o:
    symbols: {__Z5twicei: present, _plain: present, plain: absent, bare: present, _bare: absent}
  app:
    exports: {__Z5twicei: true, bare: true}
run: {exit: 12}
