title: -e names the function that dyld calls
format: macho
rule: structure.entry
sources:
  main.c: |
    int main(void) { return 1; }
    int begin(int count) { return 40 + count; }
link:
  app: -e _begin main.o
expect:
  app: {header: {entry: _begin}}
run: {exit: 41}
