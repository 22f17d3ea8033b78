title: The resolver learns from ip which slot to bind, and gives lr back
rule: plt.lazy
arch: arm
cflags: FLAGS
matrix:
  - thumb: {}
    arm: {FLAGS: -marm}
  - fixed: {}
    pie: {KIND: -pie}
  - lazy:
      run:
        exit: 42
        got:
          - {at: enter main, slots: {outer: lazy, never: lazy}}
          - {at: enter outer, of: libouter.so, slots: {inner: lazy}}
          - {at: leave outer, slots: {outer: libouter.so, never: lazy}}
        binds: {outer: 1, never: 0}
    by-environment:
      rule: plt.bind-now
      run:
        env: {LD_BIND_NOW: 1}
        exit: 42
        got: [{at: enter main, slots: {outer: libouter.so, never: libouter.so}}]
        binds: {outer: 0}
sources:
  lib.c: |
    int inner(void) { return 21; }
    int outer(void) { return inner(); }
    int never(void) { return 1; }
  main.c: |
    int outer(void), never(void);
    int main(int argc, char **argv) { return argc > 9 ? never() : outer() + outer(); }
link:
  libouter.so: -shared -z lazy lib.o
  app: KIND -z lazy main.o libouter.so
expect:
  app:
    relocations: [{type: R_ARM_JUMP_SLOT, symbol: outer}]
