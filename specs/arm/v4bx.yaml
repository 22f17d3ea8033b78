title: R_ARM_V4BX leaves BX alone, unless --fix-v4bx asks for MOV
rule: relocation.value
arch: arm
runtime: none
cflags: -march=armv4t -mfloat-abi=soft -marm
matrix:
  - marked: {expect: {app: {contains: {hex: 13 ff 2f e1}}}}
    fixed: {OPTION: --fix-v4bx, needs: [--fix-v4bx], expect: {app: {contains: {hex: 03 f0 a0 e1}}}}
sources:
  states.h: {file: states.h}
  main.S: |
    #include "states.h"
    function arm, _start
      adr r3, 1f; mov r4, 42; bx r3; mov r4, 1
    1: exit_with r4
link:
  app: OPTION main.o
run:
  exit: 42
