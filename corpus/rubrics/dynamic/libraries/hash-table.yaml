title: The loader finds each of a library's names through its hash table
rule: export.hashed
arch: [x86_64]
vary:
  names: [first, second, third, fourth]
  numbers:
    A: 1000000..499999999
    B: 1000000..499999999
    C: 1000000..499999999
    D: 1000000..499999999
    LIBRARY_CONSTANT: 1000000..499999999
    LIBRARY_VARIABLE: 1000000..499999999
    CONSTANT: 1000000..499999999
    VARIABLE: 1000000..499999999
  orders: {INPUTS: a.o b.o c.o}
sources:
  main.c: |
    int first(void), second(void), third(void), fourth(void);
    int sysv_aq(void), sysv_ba(void), gnu_ab(void), gnu_bA(void);
    int main(void) {
      if (sysv_aq() != 1 || sysv_ba() != 2 || gnu_ab() != 3 || gnu_bA() != 4)
        return 1;
      return first() == A && second() == B && third() == C && fourth() == D ? 42 : 1;
    }
    const int unused_constant = CONSTANT;
    int unused_variable = VARIABLE;
  a.c: |
    int first(void) { return A; }
    int second(void) { return B; }
    const int unused_library_constant = LIBRARY_CONSTANT;
    int unused_library_variable = LIBRARY_VARIABLE;
  b.c: |
    int third(void) { return C; }
    int fourth(void) { return D; }
  # Each pair has one hash, so it shares a chain however many buckets there are.
  c.c: |
    int sysv_aq(void) { return 1; }
    int sysv_ba(void) { return 2; }
    int gnu_ab(void) { return 3; }
    int gnu_bA(void) { return 4; }
link:
  libpart.so: -shared INPUTS
  app: -pie main.o libpart.so
run: {exit: 42}
