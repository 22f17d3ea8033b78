title: __start_x and __stop_x enclose the entries of every file, in link order
rule: layout.start-stop
matrix:
  - pie: {link: {app: -pie main.o a.o b.o}}
    after-partial-link: {link: {both.o: -r main.o a.o, app: both.o b.o}}
    member-not-taken: {link: {libmore.a: more.o, app: main.o a.o libmore.a b.o}}
    kept-by-option:
      needs: [-z nostart-stop-gc]
      link: {app: --gc-sections -z nostart-stop-gc main.o a.o b.o}
sources:
  main.c: |
    extern int __start_digits[], __stop_digits[];
    int main(void) { int n = 0; for (int *p = __start_digits; p < __stop_digits; p++) n = 10 * n + *p; return n; }
  a.c: '__attribute__((used, section("digits"))) static int entry = 4;'
  b.c: '__attribute__((used, section("digits"))) static int entry = 2;'
  more.c: '__attribute__((section("digits"))) int more = 9;'
run:
  exit: 42
