#!/bin/sh
# Expected: a function that asks for an alignment of 4096 still has it after --icf=all.
# Actual: it is folded into a copy that is not aligned.
# lld is right.
# Usage: sh folding-loses-alignment.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >twins.c <<'EOF'
int loose(int x) { return x * 7 + 3; }
__attribute__((aligned(4096))) int strict(int x) { return x * 7 + 3; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int loose(int), strict(int);
int main(void) { printf("%lu\n", (unsigned long)strict % 4096); return loose(0) - 3; }
EOF

gcc -ffunction-sections -c twins.c main.c || exit 125
gcc -B. -Wl,--icf=all main.o twins.o -o app || exit 125
actual=$(./app)
echo "expected '0', got '$actual'"
[ "$actual" = 0 ]
