title: A call reaches the one strong definition
vary: {names: [level], numbers: {A: 1000000..999999999}}
matrix:
  - call: {link: {app: main.o a.o}, run: {exit: 42}}
    dropped: {link: {app: a.o main.o}}
    strong: {link: {app: main.o weak.o a.o}, run: {exit: 42}}
    twice:
      link: {app: main.o a.o b.o}
      expect: {app: {error: {kind: duplicate, symbol: level}}}
sources:
  main.c: "int level(void); int main(void) { return level() == A ? 42 : 1; }"
  weak.c: "__attribute__((weak)) int level(void) { return 7; }"
  a.c: "int level(void) { return A; }"
  b.c: "int level(void) { return 8; }"
