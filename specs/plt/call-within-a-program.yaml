title: A call that was compiled for the PLT leaves nothing to the loader if the program has the function
rule: plt.call
sources:
  main.c: |
    int work(void);
    int main(void) { return work(); }
  work.c: |
    int work(void) { return 18; }
link:
  app: -pie main.o work.o
expect:
  main.o:
    relocations:
      - {type: call, symbol: work}
  app:
    relocations:
      - {symbol: work, absent: true}
run:
  exit: 18
