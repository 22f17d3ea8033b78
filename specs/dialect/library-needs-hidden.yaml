title: Hiding a name that a library needs may or may not stop a program's link
rule: library.undefined-in-library
sources:
  main.c: |
    __attribute__((visibility("hidden"))) int level(void) { return 7; }
    int use(void);
    int main(void) { return use(); }
  use.c: |
    int level(void);
    int use(void) { return level(); }
link:
  libuse.so: -shared use.o
  app: main.o libuse.so
when:
  - dialect: {library-needs-hidden: refused}
    expect:
      app:
        error: {kind: undefined, symbol: level}
  - dialect: {library-needs-hidden: accepted}
    expect:
      app:
        exports: {level: false}
