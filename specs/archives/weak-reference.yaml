title: A weak reference takes no member, and reaches one that is taken for another name
rule: archive.weak-takes-nothing
matrix:
  - alone: {RESULT: 40}
    taken-anyway: {ALSO: "int other(void); int (*keep)(void) = other;", RESULT: 2}
  - program: {link: {libpart.a: part.o, app: main.o use.o libpart.a}}
    library: {link: {libpart.a: part.o, libuse.so: -shared use.o libpart.a, app: main.o libuse.so}}
sources:
  main.c: "int use(void); int main(void) { return use(); }"
  use.c: |
    __attribute__((weak)) int optional(void);
    ALSO
    int use(void) { return optional ? optional() : 40; }
  part.c: "int optional(void) { return 2; } int other(void) { return 0; }"
run:
  exit: RESULT
