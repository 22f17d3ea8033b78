title: The start-up object's call reaches main in another object
rule: relocation.value
vary:
  numbers:
    A: 1000000..499999999
    STATUS: A % 256
sources:
  main.c: |
    int main(void) { return A; }
run: {exit: STATUS}
