title: An RV64 object is no input for an RV32 link, though the two have one e_machine
rule: link.input-is-valid
arch: [riscv32]
sources:
  main.c: "int other(void); int main(void) { return other(); }"
  other.c: {cflags: -march=rv64imac -mabi=lp64, text: "int other(void) { return 42; }"}
expect:
  other.o:
    header: {machine: riscv64}
  app:
    error: {kind: bad-input}
