title: --dynamic-list-data may or may not bind the functions of a library
rule: export.symbolic
needs: [--dynamic-list-data --dynamic-list-data]
sources:
  main.c: |
    int level(void) { return 22; }
    int read_level(void);
    int main(void) { return read_level(); }
  level.c: "int level(void) { return 11; }"
  reader.c: "int level(void); int read_level(void) { return level(); }"
link:
  # It is given twice, as mold takes the next word for its value.
  liblevel.so: -shared --dynamic-list-data --dynamic-list-data level.o reader.o
  app: -pie main.o liblevel.so
when:
  - dialect: {built-in-list: bound}
    run: {exit: 11}
  - dialect: {built-in-list: preemptible}
    run: {exit: 22}
