#!/bin/sh
# Expected: a COMMON variable is still COMMON after -r, and the program prints 42.
# Actual: it becomes an absolute symbol whose value is its alignment, and the program crashes.
# GNU ld is right.
# Usage: sh partial-common.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int level;
int main(void) { level = 42; printf("%d\n", level); }
EOF

gcc -fcommon -fno-pic -c main.c || exit 125
./ld -r main.o -o partial.o || exit 125
gcc -B. -no-pie partial.o -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
