title: Any kind of strong reference keeps an --as-needed library
rule: library.as-needed
matrix:
  - pointer: {USE: "int *stored = &level; int use(void) { return *stored; }", INPUT: use.o}
    member: {USE: "int use(void) { return level; }", INPUT: libuse.a}
sources:
  main.c: "int use(void); int main(void) { return use(); }"
  use.c: "extern int level; USE"
  level.c: "int level = 42;"
link:
  libuse.a: use.o
  libfirst.so: -shared level.o
  libsecond.so: -shared level.o
  app: -pie main.o INPUT --as-needed libfirst.so libsecond.so
expect:
  app:
    needed: [libfirst.so]
run:
  exit: 42
