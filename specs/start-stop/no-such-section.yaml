title: A strong __start_x is undefined if there is no section x
rule: layout.start-stop
sources:
  main.c: "extern int __start_hooks[]; int main(void) { return __start_hooks[0]; }"
expect:
  app:
    error: {kind: undefined, symbol: __start_hooks}
