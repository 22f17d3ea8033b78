title: Under -z notext the loader patches an address in code, and the module says so
rule: relocation.text-is-marked
arch: [x86_64]
cflags: -Wa,--noexecstack
matrix:
  - pie: {OUT: app, link: {app: -pie -z notext main.o get.o}}
    shared: {OUT: libget.so, link: {libget.so: -shared -z notext get.o, app: -pie main.o libget.so}}
sources:
  main.c: "int get(void); int main(void) { return get(); }"
  get.s: |
    .globl get, level
    .type get, @function
    get: movabs $level, %rax
      mov (%rax), %eax
      ret
    .data
    level: .long 42
expect:
  OUT:
    dynamic: {textrel: present}
run:
  exit: 42
