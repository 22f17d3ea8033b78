title: A large .tbss does not overlap the variables that follow it
rule: structure.tls
sources:
  main.c: |
    __thread char zeros[20000];
    int level = 42;
    int main(void) { for (int i = 0; i < 20000; i += 50) if (zeros[i]++) return 1; return level; }
link:
  app: -pie main.o
run:
  exit: 42
