title: --icf=all gives equal functions one address, and keeps unequal ones apart
format: macho
rule: icf.folds-equals
needs: --icf=all
sources:
  main.c: |
    int one(void) { return 1; }
    int two(void) { return 2; }
    int left(void) { return one() + 10; }
    int twin(void) { return one() + 10; }
    int right(void) { return two() + 10; }
    int (*volatile all[])(void) = {left, twin, right};
    int main(void) { return 100 * (all[0] == all[1]) + all[1]() + all[2](); }
link:
  app: --icf=all main.o
run: {exit: 123}
