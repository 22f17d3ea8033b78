title: Code of the medium and large models reaches its functions and its large data
rule: relocation.value
arch: [x86_64]
matrix:
  - medium: {MODEL: medium}
    large: {MODEL: large}
  - fixed: {link: {app: main.o other.o}}
    shared: {link: {libother.so: -shared other.o, app: -pie main.o libother.so}}
cflags: -mcmodel=MODEL
sources:
  main.c: "int sum(int); static char big[100000]; int main(void) { big[99999] = 2; return sum(big[99999]); }"
  other.c: |
    char table[100000] = {[99999] = 30};
    static const char constants[100000] = {[70000] = 10};
    int pick(int at) { return constants[at]; }
    int sum(int x) { return x + table[99999] + pick(70000); }
run:
  exit: 42
