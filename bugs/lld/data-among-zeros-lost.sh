#!/bin/sh
# Expected: LONG(42) in a script stores 42, though the section's inputs are all zeros.
# Actual: the section stays SHT_NOBITS, and the program reads 0.
# GNU ld is right.
# Usage: sh data-among-zeros-lost.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
__attribute__((section(".bss.table"))) int zeros[2];
extern int mark;
int main(void) { printf("%d\n", mark); }
EOF
cat >table.ld <<'EOF'
SECTIONS { .table : { *(.bss.table) mark = .; LONG(42) } } INSERT AFTER .data;
EOF

gcc -B. -Wl,-T,table.ld main.c -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
