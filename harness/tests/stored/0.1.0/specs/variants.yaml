title: A matrix of seeded cases
vary:
  names: [level]
  numbers: {A: 1..99, B: A + 1}
  orders: {INPUTS: main.o other.o}
matrix:
  - weak: {MARK: __attribute__((weak)), run: {exit: B}}
    strong: {only: [fixed], expect: {app: {error: {kind: duplicate, symbol: level}}}}
  - fixed: {unless: [weak]}
    pie: {KIND: -pie}
sources:
  main.c: "int level(void) { return A; } int main(void) { return level() + 1; }"
  other.c: "MARK int level(void) { return B; }"
link:
  app: KIND INPUTS
