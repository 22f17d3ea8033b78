#!/bin/sh
# Expected: --dynamic-list-data takes no argument, so the object after it is linked. It prints 42.
# Actual: the next word of the command line is consumed, and that object is left out in silence.
# GNU ld is right.
# Usage: sh dynamic-list-data-takes-argument.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
__attribute__((weak)) int level = 1;
int main(void) { printf("%d\n", level); }
EOF
cat >level.c <<'EOF'
int level = 42;
EOF

gcc -c main.c level.c || exit 125
gcc -B. main.o -Wl,--dynamic-list-data level.o -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
