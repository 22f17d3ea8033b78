title: A statement that the model contradicts
sources:
  main.c: "int main(void) { return 1; }"
run: {exit: 2}
