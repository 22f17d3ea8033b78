title: Without options, the dynamic section asks nothing special of the loader
rule: structure.dynamic-tags
sources:
  lib.c: "int work(void) { return 42; }"
  main.c: "int work(void); int main(void) { return work(); }"
link:
  libwork.so: -shared lib.o
  app: -pie main.o libwork.so
expect:
  libwork.so:
    dynamic: {rpath: absent, runpath: absent, symbolic: absent, textrel: absent}
run:
  exit: 42
