title: "--wrap diverts every kind of reference, wherever the original is"
rule: resolution.wrap
matrix:
  - object: {link: {app: --wrap=work main.o wrapper.o work.o}}
    member: {link: {libwork.a: work.o, app: --wrap=work main.o wrapper.o libwork.a}}
    library: {link: {libwork.so: -shared work.o, app: -pie --wrap=work main.o wrapper.o libwork.so}}
    collected: {link: {app: --gc-sections --wrap=work main.o wrapper.o work.o}}
sources:
  main.c: |
    int work(void), (*stored)(void) = work;
    int main(void) { return work() + stored(); }
  wrapper.c: "int __real_work(void); int __wrap_work(void) { return __real_work() + 1; }"
  work.c: "int work(void) { return 20; }"
run:
  exit: 42
