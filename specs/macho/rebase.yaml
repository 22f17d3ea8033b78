title: Stored addresses follow the slide
format: macho
rule: macho.rebase
sources:
  main.c: |
    int table[] = {1, 2, 3, 4}, *third = &table[2];
    static int five(void) { return 5; }
    int (*call)(void) = five;
    const char *text = "slide" + 1;
    int main(void) { return *third + call() + *text; }
expect:
  app:
    relocations:
      - {type: rebase, section: __data, symbol: _table, addend: 8}
      - {type: bind, section: __data, absent: true}
run: {exit: 116}
