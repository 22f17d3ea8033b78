title: Without extern "C", C++ asks for a mangled name that the C file does not define
rule: resolution.no-undefined
sources:
  main.cc: |
    int scale(int);
    int main() { return scale(4); }
  scale.c: |
    int scale(int value) { return 3 * value; }
expect:
  main.o:
    symbols: {_Z5scalei: {section: undefined}}
  app:
    error: {kind: undefined, symbol: _Z5scalei}
