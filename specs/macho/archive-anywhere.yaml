title: An archive serves a reference that ELF's rules would leave open
format: macho
rule: macho.archives
sources:
  main.c: "MARK int pick(void); int main(void) { return pick ? pick() : 1; }"
  pick.c: "int pick(void) { return 8; }"
matrix:
  - later-object: {FILES: libpick.a main.o}
    weak-reference: {FILES: main.o libpick.a, MARK: __attribute__((weak_import))}
link:
  libpick.a: pick.o
  app: FILES
expect:
  app: {members: [libpick.a(pick.o)]}
run: {exit: 8}
