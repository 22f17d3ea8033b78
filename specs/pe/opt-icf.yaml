title: /opt:icf gives equal functions one address, but not those that call different ones
format: pe
rule: icf.folds-equals
cflags: -ffunction-sections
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
  app.exe: /opt:ref,icf main.o
run: {exit: 123}
