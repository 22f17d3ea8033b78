title: A preloaded library comes after the program and before the needed libraries
rule: load.scope
sources:
  needed.c: |
    int mine(void) { return 1; }
    int theirs(void) { return 10; }
    int both(void) { return mine() + theirs(); }
  preloaded.c: |
    int mine(void) { return 2; }
    int theirs(void) { return 20; }
  main.c: |
    int both(void);
    int mine(void) { return 3; }
    int main(void) { return both(); }
link:
  libneeded.so: -shared needed.o
  libpreloaded.so: -shared preloaded.o
  app: -pie main.o libneeded.so
run:
  env: {LD_PRELOAD: ./libpreloaded.so}
  exit: 23
  got:
    - at: leave both
      of: libneeded.so
      slots: {mine: app, theirs: libpreloaded.so}
