title: A library's reference that nothing meets may or may not stop a program's link
rule: library.undefined-in-library
sources:
  main.c: |
    int use(void);
    int main(void) { return use(); }
  use.c: |
    int level(void);
    int use(void) { return level(); }
link:
  libuse.so: -shared use.o
  app: main.o libuse.so
when:
  - dialect: {library-undefined: refused}
    expect:
      app:
        error: {kind: undefined, symbol: level}
  - dialect: {library-undefined: accepted}
    expect:
      app:
        needed: [libuse.so]
