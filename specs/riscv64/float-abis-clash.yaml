title: Objects that pass floating-point arguments in different registers do not link
rule: link.input-is-valid
arch: [riscv64]
sources:
  main.c: "int whole(double); int main(void) { return whole(42.0); }"
  soft.c: {cflags: -mabi=lp64, text: "int whole(double x) { return x; }"}
expect:
  app:
    error: {kind: bad-input}
