title: A partial link takes an object that has both .ctors and .init_array
rule: partial.keeps-meaning
sources:
  lib.c: |
    int value;
    __attribute__((constructor)) static void add(void) { value += 21; }
    __attribute__((used, section(".ctors"))) static void (*entry)(void) = add;
link:
  all.o: -r lib.o
expect:
  all.o:
    sections: {.init_array: present}
