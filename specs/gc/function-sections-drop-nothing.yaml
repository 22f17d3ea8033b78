title: "-ffunction-sections gives each function a section, and by itself drops none"
rule: layout.contents
cflags: -ffunction-sections
sources:
  main.c: |
    int used(void) { return 4; }
    const char *unused(void) { return "text of the unused function"; }
    int main(void) { return used(); }
expect:
  main.o:
    symbols:
      used: {section: .text.used}
      unused: {section: .text.unused}
  app:
    contains: text of the unused function
    symbols:
      unused: {type: func}
run:
  exit: 4
