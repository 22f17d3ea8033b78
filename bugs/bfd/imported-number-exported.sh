#!/bin/sh
# A program loads a library's absolute symbol from the GOT, and the library is then rebuilt.
# Expected: the program imports the symbol, and reads the new value. lld does so.
# Actual: the program exports the symbol as its own, and keeps the old value.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int unused;' >lib.c
cat >main.c <<'EOF'
#include <stdio.h>
extern char limit[];
int main(void) { char *volatile p = limit; printf("%p\n", p); return p != (char *)2; }
EOF

gcc -B. -fPIC -shared lib.c -Wl,--defsym=limit=1 -o lib.so || exit 125
gcc -B. -fPIC main.c ./lib.so -o app || exit 125
gcc -B. -fPIC -shared lib.c -Wl,--defsym=limit=2 -o lib.so || exit 125
./app || exit 1
