title: --wrap may or may not divert a call from the file that defines the name
rule: resolution.wrap
sources:
  main.c: |
    int level(void) { return 11; }
    int main(void) { return level(); }
  wrapper.c: |
    int __wrap_level(void) { return 22; }
link:
  app: --wrap=level main.o wrapper.o
when:
  - dialect: {wrap-own-references: direct}
    run: {exit: 11}
  - dialect: {wrap-own-references: wrapped}
    run: {exit: 22}
