title: A COFF symbol has a storage class and a section, and a size only if it is COMMON
format: pe
rule: object.symbols
sources:
  main.c: |
    int pool[8] __attribute__((common));
    int set = 5;
    static int own(void) { return 1; }
    int other(void);
    int main(void) { return pool[3] + set + own() + other(); }
  other.c: |
    int other(void) { return 3; }
expect:
  main.o:
    symbols:
      main: {bind: global, type: func, section: .text}
      own: {bind: local, section: .text}
      set: {bind: global, type: notype, section: .data, value: 0}
      pool: {section: common, size: 32}
      other: {section: undefined}
      _main: absent
  app.exe:
    resolves: {other: other.o, pool: main.o}
run: {exit: 9}
