title: However a name comes to stand for code, it follows that code when bytes before it are deleted
rule: relocation.relaxation
arch: [riscv32, riscv64]
cflags: -Wa,--noexecstack
matrix:
  - wrapped: {NAME: calc, OPTION: --wrap=calc, RESULT: 21, rule: resolution.wrap}
    wrapped-in-pie: {NAME: calc, OPTION: -pie --wrap=calc, RESULT: 21, rule: resolution.wrap}
    defsym: {NAME: other, OPTION: --defsym=other=calc, RESULT: 20, rule: resolution.defsym}
    weak-alias: {NAME: alias, RESULT: 20}
    exported: {NAME: calc, RESULT: 20, link: {libcalc.so: -shared calc.o, app: main.o libcalc.so}}
    versioned:
      NAME: current
      RESULT: 20
      VERSION: ".symver calc, current@@V1"
      sources: {api.map: "V1 { };"}
      link: {libcalc.so: -shared --version-script=api.map calc.o, app: main.o libcalc.so}
sources:
  main.c: "int NAME(void); int main(void) { return NAME(); }"
  calc.s: |
    .globl calc, __wrap_calc
    .weak alias, __real_calc
    .type calc, @function
    VERSION
    first: call last; call last; call last
      ebreak
    alias:
    calc: li a0, 20
      ret
      .size calc, . - calc
    __wrap_calc: mv t2, ra
      call __real_calc@plt
      addi a0, a0, 1
      jr t2
    last: ebreak
link:
  app: OPTION main.o calc.o
run:
  exit: RESULT
