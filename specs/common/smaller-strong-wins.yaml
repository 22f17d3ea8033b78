title: An initialised definition replaces a COMMON symbol even if it is smaller
rule: resolution.strong-beats-common
cflags: -fcommon
sources:
  main.c: "int level[16]; int main(void) { return level[0]; }"
  strong.c: "int level = 42;"
run:
  exit: 42
