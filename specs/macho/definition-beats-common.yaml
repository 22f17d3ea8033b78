title: A definition replaces a COMMON symbol
format: macho
rule: resolution.strong-beats-common
cflags: -fcommon
sources:
  main.c: |
    int level;
    int main(void) { return level; }
  other.c: |
    MARK int level = 6;
matrix:
  - strong: {}
    weak: {MARK: __attribute__((weak)), rule: macho.weak-beats-common}
expect:
  app: {resolves: {_level: other.o}}
run: {exit: 6}
