title: An ad hoc signature covers the whole image
format: macho
rule: macho.code-signature
sources:
  main.c: |
    char filler[10000] = {3};
    int main(void) { return filler[0]; }
link:
  app: -adhoc_codesign main.o
expect:
  app: {commands: {code_signature: present}}
run: {exit: 3}
