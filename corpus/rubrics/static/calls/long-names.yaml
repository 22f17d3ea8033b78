title: Names that differ only in their last letters are different names
rule: resolution.only-definition
vary:
  names: [a_name_that_shares_its_first_fifty_letters_with_another_x, a_name_that_shares_its_first_fifty_letters_with_another_y]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: main.o part.o}
sources:
  main.c: |
    int a_name_that_shares_its_first_fifty_letters_with_another_x(void);
    int a_name_that_shares_its_first_fifty_letters_with_another_y(void);
    int main(void) {
      int x = a_name_that_shares_its_first_fifty_letters_with_another_x();
      int y = a_name_that_shares_its_first_fifty_letters_with_another_y();
      return x == A && y == B ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  part.c: |
    int a_name_that_shares_its_first_fifty_letters_with_another_x(void) { return A; }
    int a_name_that_shares_its_first_fifty_letters_with_another_y(void) { return B; }
link:
  app: INPUTS
run: {exit: 42}
