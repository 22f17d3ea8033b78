title: Of two members of one archive that define a name, the first is taken and the second does not clash
rule: archive.first-wins
sources:
  main.c: "int pick(void); int main(void) { return pick(); }"
  z.c: "int pick(void) { return 11; }"
  a.c: "int pick(void) { return 22; }"
link:
  libpick.a: z.o a.o
  app: main.o libpick.a
run:
  exit: 11
