title: A dylib exports only the visible names that its options allow
format: macho
rule: macho.exports
sources:
  lib.c: |
    __attribute__((visibility("hidden"))) int secret(void) { return 1; }
    int helper(void) { return 2; }
    int api_sum(void) { return secret() + helper(); }
  main.c: "int api_sum(void); int main(void) { return api_sum(); }"
  public.txt: "_api_*  # a pattern\n"
matrix:
  - default: {HELPER: "true"}
    listed: {HELPER: "false", OPTION: -exported_symbols_list public.txt}
    unlisted: {HELPER: "false", OPTION: -unexported_symbol _helper}
link:
  libapi.dylib: -dylib OPTION lib.o
  app: main.o libapi.dylib
expect:
  libapi.dylib: {exports: {_api_sum: true, _helper: HELPER, _secret: false}}
run: {exit: 3}
