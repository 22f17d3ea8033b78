title: A resolver runs after its module's pointers are relocated
rule: relocation.ifunc
sources:
  main.c: |
    static int work(void);
    int (*early)(void) = work;
    static int chosen(void) { return 42; }
    int (*late)(void) = chosen;
    static int (*choose(void))(void) { return late; }
    static int work(void) __attribute__((ifunc("choose")));
    int main(void) { return early(); }
link:
  app: -pie main.o
run:
  exit: 42
