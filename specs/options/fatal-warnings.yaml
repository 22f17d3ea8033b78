title: Under --fatal-warnings, a warning that an option asks for fails the link
rule: link.fatal-warnings
needs: [--warn-common, --fatal-warnings]
cflags: -fcommon
sources:
  main.c: |
    int counter;
    int main(void) { return counter; }
  counter.c: |
    int counter = 42;
link:
  out: --warn-common --fatal-warnings main.o counter.o
expect:
  out:
    error: {kind: duplicate, symbol: counter}
