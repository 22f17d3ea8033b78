title: COMDAT sections that must have one size, or the same bytes, and do, are merged
format: pe
rule: pe.comdat-selection
sources:
  main.c: |
    extern int sized, exact;
    int main(void) { return sized + exact; }
  both.inc: |
    .section .data$sized, "dw"
    .linkonce same_size
    .globl sized
    sized: .long 30
    .section .data$exact, "dw"
    .linkonce same_contents
    .globl exact
    exact: .long 4
  one.S: |
    #include "both.inc"
  two.S: |
    #include "both.inc"
expect:
  two.o:
    symbols:
      sized: {comdat: same-size}
      exact: {comdat: exact-match}
run: {exit: 34}
