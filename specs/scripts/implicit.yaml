title: "A script among the inputs adds its symbols, and leaves the layout to the linker"
rule: script.assignment
needs: [-T commands.ld]
sources:
  commands.ld: {file: probes/commands.ld}
  main.c: |
    extern char limit[];
    extern int second;
    int table[] = {1, 30}, alias(void);
    int real(void) { return 2; }
    int main(void) { return (long)limit + second + alias(); }
  names.ld: |
    limit = 2 * 5;
    second = table + 4;
    PROVIDE(alias = real);
link:
  app: main.o names.ld
run:
  exit: 42
