title: The preprocessor consumes macros and conditions, but passes a pragma on and adds line markers
rule: object.stages
sources:
  main.c: |
    #define ANSWER 42
    #if ANSWER < 0
    int never(void);
    #endif
    #pragma weak optional
    int optional(void);
    int main(void) { return optional ? 1 : ANSWER; }
expect:
  main.i:
    contains: ["#pragma weak optional", '# 1 "main.c"']
    lacks: ["#define", "#if", never]
  main.o:
    symbols:
      optional: {bind: weak, section: undefined}
run:
  exit: 42
