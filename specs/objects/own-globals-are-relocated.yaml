title: A file's references to its own global function, data and strings leave relocations too
rule: object.relocations
arch: [x86_64]
sources:
  main.c: |
    int first(const char *);
    int base = 1;
    int twice(int value) { return 2 * value; }
    int main(void) { return twice(base) + first("(text)"); }
  first.c: |
    int first(const char *text) { return *text; }
expect:
  main.o:
    sections:
      .rela.text: {size: 96}  # Four entries: the fourth is the string's.
    relocations:
      - {section: .text, type: R_X86_64_PLT32, symbol: first}
      - {section: .text, type: R_X86_64_PLT32, symbol: twice}
      - {section: .text, symbol: base}
run:
  exit: 42
