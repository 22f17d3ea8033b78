#!/bin/sh
# Expected: --dynamic-list-data exports every variable, with or without --gc-sections.
# Actual: --gc-sections drops a variable that the program itself does not use, so dlsym misses it.
# Of the linkers that carry out the option, all have the bug. GNU ld's manual, under
# --dynamic-list-data, has it list every global data symbol.
# Usage: sh listed-data-collected.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <dlfcn.h>
#include <stdio.h>
int for_plugins = 1;
int main(void) {
  void *found = dlsym(dlopen(0, RTLD_NOW), "for_plugins");
  printf("for_plugins is at %p\n", found);
  return !found;
}
EOF

gcc -B. -fdata-sections -Wl,--dynamic-list-data main.c -o app && ./app || exit 125
gcc -B. -fdata-sections -Wl,--dynamic-list-data,--gc-sections main.c -o app || exit 125
./app || exit 1
