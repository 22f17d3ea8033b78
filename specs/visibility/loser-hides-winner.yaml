title: A hidden weak definition that loses still hides the strong one
rule: visibility.strictest-wins
sources:
  weak.c: '__attribute__((weak, visibility("hidden"))) int level(void) { return 1; }'
  strong.c: "int level(void) { return 2; } int shown(void) { return level(); }"
link:
  liblevel.so: -shared weak.o strong.o
expect:
  liblevel.so:
    exports: {level: false, shown: true}
