title: The start-up object's call reaches main in another object
rule: relocation.value
vary:
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
sources:
  main.c: |
    int main(void) { return A; }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
run: {exit: STATUS}
