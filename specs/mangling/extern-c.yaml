title: C++ reaches a C function by declaring it extern "C", which leaves its name alone
rule: object.mangling
sources:
  main.cc: |
    extern "C" int scale(int);
    int main() { return scale(4); }
  scale.c: |
    int scale(int value) { return 3 * value; }
expect:
  main.o:
    symbols: {scale: {section: undefined}, _Z5scalei: absent}
  app:
    resolves: {scale: scale.o}
run:
  exit: 12
