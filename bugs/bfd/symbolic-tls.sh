#!/bin/sh
# A library's dynamic list leaves out a thread-local variable, which the program also defines.
# Expected: the library uses its own, as it does for a plain variable. lld does so.
# Actual: its dynamic relocations name the symbol, so it uses the program's.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo '__thread int level = 1; int get(void) { return level; }' >lib.c
echo '{ get; };' >lib.list
cat >main.c <<'EOF'
#include <stdio.h>
__thread int level = 2;
int get(void);
int main(void) { printf("the library reads %d\n", get()); return get() != 1; }
EOF

gcc -B. -fPIC -ftls-model=initial-exec -shared lib.c -Wl,--dynamic-list=lib.list \
  -o lib.so || exit 125
gcc -B. main.c ./lib.so -o app || exit 125
./app || exit 1
