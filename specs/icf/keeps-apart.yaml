title: Folding leaves apart the functions whose bytes are equal and whose meaning is not
rule: icf.folds-equals
needs: [--icf=all]
cflags: -ffunction-sections -fdata-sections
matrix:
  - callee: {PARTS: "int x(void) { return 4; } int y(void) { return 2; }", FIRST: x(), SECOND: y()}
    variable: {PARTS: "int x = 4, y = 2;", FIRST: x, SECOND: y}
    addend: {PARTS: "int x[2] = {4, 2};", FIRST: "x[0]", SECOND: "x[1]"}
    string: {PARTS: "int at(const char *s) { return *s - '0'; }", FIRST: 'at("4")', SECOND: 'at("2")'}
    equal-variables: {PARTS: "int x = 1, y = 1;", FIRST: "(x += 3)", SECOND: "(y += 1)"}
sources:
  main.c: "int first(void), second(void); int main(void) { int tens = first(); return 10 * tens + second(); }"
  twins.c:
    cflags: -fmerge-constants
    text: "PARTS int first(void) { return FIRST; } int second(void) { return SECOND; }"
link:
  app: --icf=all main.o twins.o
run:
  exit: 42
