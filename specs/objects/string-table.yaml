title: A symbol's name is a NUL-ended string in a table of its own, so it can be of any length
rule: object.symbols
sources:
  main.c: |
    int a_name_that_is_far_longer_than_the_twenty_four_bytes_of_a_symbol(void);
    int main(void) { return a_name_that_is_far_longer_than_the_twenty_four_bytes_of_a_symbol(); }
  long.c: |
    int a_name_that_is_far_longer_than_the_twenty_four_bytes_of_a_symbox(void) { return 1; }
    int a_name_that_is_far_longer_than_the_twenty_four_bytes_of_a_symbol(void) { return 2; }
expect:
  long.o:
    sections:
      .strtab:
        type: strtab
        contains: "\0a_name_that_is_far_longer_than_the_twenty_four_bytes_of_a_symbol\0"
run:
  exit: 2
