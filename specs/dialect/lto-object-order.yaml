title: Generated objects follow the last object before any IR, replace the first IR file, or come last
rule: layout.start-stop
arch: x86_64
lto: gcc
sources:
  main.c:
    text: |
      extern int __start_marks[], plain, in_ir;
      int main(void) { return plain + in_ir == 3 ? 10 * __start_marks[0] + __start_marks[1] : 0; }
    cflags: -fno-lto
  plain.c:
    text: '__attribute__((section("marks"))) int plain = 1;'
    cflags: -fno-lto
  ir.c: '__attribute__((section("marks"))) int in_ir = 2;'
  after.c:
    text: '__attribute__((section("marks"))) int after = 3;'
    cflags: -fno-lto
link:
  libplain.a: plain.o
  libir.a: ir.o
  app: main.o libplain.a libir.a after.o
when:
  - dialect: {lto-object-order: after-object}
    run: {exit: 21}
  - dialect: {lto-object-order: in-place}
    run: {exit: 12}
  - dialect: {lto-object-order: last}
    run: {exit: 13}
