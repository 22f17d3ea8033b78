title: The symbol table gives a name the size and type of the definition that won
rule: table.symbols
sources:
  main.c: "__attribute__((weak)) int table[2] = {1}; int main(void) { return table[0]; }"
  strong.c: "int table[8] = {42};"
expect:
  app:
    symbols:
      table: {type: object, size: 32}
      main: {type: func}
run:
  exit: 42
