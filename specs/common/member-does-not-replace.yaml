title: A member that has a COMMON name only weakly, or as a larger COMMON, is not taken for it
rule: archive.needed-member
matrix:
  - larger-common: {OFFER: "int level[64];"}
    weak: {OFFER: "__attribute__((weak)) int level[1] = {7};"}
cflags: -fcommon
sources:
  main.c: |
    int level[1];
    __attribute__((weak)) extern int was_taken;
    int main(void) { return &was_taken ? 1 : 42 + level[0]; }
  part.c: "OFFER int was_taken = 1;"
link:
  libpart.a: part.o
  app: main.o libpart.a
run:
  exit: 42
