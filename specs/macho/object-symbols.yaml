title: An nlist gives a name's section and scope, and only a COMMON has a size
format: macho
rule: macho.symbols
cflags: -fcommon
sources:
  main.c: |
    int shared[5], elsewhere(void);
    static int own = 3;
    __attribute__((weak)) int spare = 4;
    __attribute__((visibility("hidden"))) int inner = 5;
    int main(void) { return own + spare + inner + shared[4] + elsewhere(); }
  other.c: |
    int elsewhere(void) { return 30; }
expect:
  main.o:
    symbols:
      _main: {bind: global, section: __text, value: 0}
      _own: {bind: local, section: "__DATA,__data"}
      _spare: {bind: weak}
      _inner: {bind: global, visibility: hidden}
      _shared: {section: common, size: 20}
      _elsewhere: {section: undefined}
run: {exit: 42}
