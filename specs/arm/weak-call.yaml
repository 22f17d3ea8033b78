title: A call to an undefined weak function does nothing
rule: resolution.weak-undefined-is-zero
arch: arm
runtime: none
cflags: FLAGS
matrix:
  - arm: {STATE: arm}
    thumb: {STATE: thumb}
  - v4t: {FLAGS: -march=armv4t -mfloat-abi=soft -marm}
    v7: {}
sources:
  states.h: {file: states.h}
  main.S: |
    #include "states.h"
    .weak absent
    function STATE, _start
      movs r4, 40; bl absent; adds r4, 2
      exit_with r4
run:
  exit: 42
