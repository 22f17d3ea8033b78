title: A library can be replaced without linking the program again
rule: load.libraries-at-start
sources:
  old.c: int answer(void) { return 1; }
  new.c: |
    int added_in_front(void) { return 0; }
    int answer(void) { return 2; }
  main.c: |
    int answer(void);
    int main(void) { return answer(); }
link:
  libanswer.so: -shared old.o
  libnew.so: -shared new.o
  app: -pie main.o libanswer.so
run:
  replace: {libanswer.so: libnew.so}
  exit: 2
