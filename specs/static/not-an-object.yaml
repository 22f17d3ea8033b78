title: An input that is neither an object, an archive nor a library is refused
rule: link.input-is-valid
sources:
  main.c: |
    int main(void) { return 0; }
  cut.o: "\x7fELF\x02\x01\x01 and then it ends"
link:
  app: main.o cut.o
expect:
  app:
    error: {kind: bad-input}
