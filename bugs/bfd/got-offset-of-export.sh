#!/bin/sh
# An object that was compiled with -fPIE -mcmodel=large is linked into a library.
# Expected: the link is refused, as it is for the small model. lld refuses it.
# Actual: R_X86_64_GOTOFF64 is accepted, so the library does not see the program's copy of a
# variable.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int level = 1; int get(void) { return level; }' >lib.c
cat >main.c <<'EOF'
#include <stdio.h>
extern int level;
int get(void);
int main(void) { level = 2; printf("the library reads %d\n", get()); return get() != 2; }
EOF

gcc -fPIE -mcmodel=large -c lib.c || exit 125
gcc -B. -shared lib.o -o lib.so || exit 0
gcc -B. -fno-pic -no-pie main.c ./lib.so -o app || exit 125
./app || exit 1
