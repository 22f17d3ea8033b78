title: The entry point's name takes a member, though no object refers to it
rule: archive.needed-member
runtime: none
sources:
  status.c: "int status(void) { return 42; }"
  begin.c: |
    #include "linkspec-cpu.h"
    int status(void);
    void begin(void) { system_call(SYSTEM_EXIT, status(), 0, 0); }
link:
  libbegin.a: begin.o
  app: -e begin status.o libbegin.a
run:
  exit: 42
