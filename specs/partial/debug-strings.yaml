title: After -r, debug information names the same strings as before
rule: partial.keeps-meaning
cflags: -g
sources:
  a.c: "int alpha_counter = 1;"
  b.c: "long bravo_total = 2;"
link:
  both.o: -r a.o b.o
expect:
  both.o:
    contains: [alpha_counter, bravo_total]
