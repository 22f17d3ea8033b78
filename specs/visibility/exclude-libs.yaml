title: "--exclude-libs keeps an archive's names out of a library's exports"
rule: visibility.hidden-not-exported
needs: [--exclude-libs=ALL]
sources:
  helper.c: "int helper(void) { return 5; }"
  api.c: |
    int helper(void);
    int api(void) { return helper(); }
  main.c: |
    int api(void);
    int helper(void) { return 100; }
    int main(void) { return api(); }
link:
  libhelper.a: helper.o
  libapi.so: -shared --exclude-libs=ALL api.o libhelper.a
  app: main.o libapi.so
expect:
  libapi.so:
    exports: {api: true, helper: false}
run:
  exit: 5
