title: --symbol-ordering-file puts the listed functions in its order
rule: structure.options
needs: [--symbol-ordering-file]
cflags: -ffunction-sections
sources:
  main.c: |
    int cold(void) { return 1; }
    int hot(void) { return 2; }
    int (*volatile pair[])(void) = {hot, cold};
    int main(void) { return (unsigned long)pair[0] < (unsigned long)pair[1] ? 42 : 1; }
  order: "hot\ncold\n"
link:
  app: --symbol-ordering-file order main.o
run:
  exit: 42
