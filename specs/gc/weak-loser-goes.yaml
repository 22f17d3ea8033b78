title: Collection follows a reference to the definition that won, and drops the loser
rule: gc.drops-unreachable
cflags: -fdata-sections
sources:
  main.c: '__attribute__((weak)) char text[] = "the-loser"; int main(void) { return text[0]; }'
  strong.c: 'char text[] = "*the-winner";'
link:
  app: --gc-sections main.o strong.o
expect:
  app:
    lacks: the-loser
run:
  exit: 42
