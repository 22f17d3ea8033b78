title: A missing library stops a lazily bound program at once, though it would never be called
rule: load.libraries-at-start
sources:
  rare.c: int rare(void) { return 1; }
  main.c: |
    int rare(void);
    int wanted;
    int main(void) { return wanted ? rare() : 0; }
link:
  librare.so: -shared rare.o
  app: -pie -z lazy main.o librare.so
run:
  replace: {librare.so: absent}
  exit: 127
