title: An archive holds its members as they are, under an index of the names that they define
rule: archive.needed-member
sources:
  main.c: |
    extern const char motto[];
    int main(void) { return motto[0]; }
  motto.c: |
    const char motto[] = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
link:
  libmotto.a: motto.o
  app: main.o libmotto.a
expect:
  libmotto.a:
    # The first entry, named /, is the index.
    contains: ["!<arch>\n/ ", motto.o/, "\x7fELF", AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA]
    symbols:
      motto: {section: .rodata, size: 49}
run:
  exit: 65
