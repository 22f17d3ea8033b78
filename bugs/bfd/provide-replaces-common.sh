#!/bin/sh
# Expected: PROVIDE leaves a COMMON variable alone, as ld's manual says, so it starts at zero.
# Actual: if an earlier --defsym uses the name, PROVIDE defines it, and the variable is lost.
# lld is right.
# Usage: sh provide-replaces-common.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int counter;
int main(void) { printf("%d\n", counter); }
EOF
echo 'SECTIONS { .table : { PROVIDE(counter = .); LONG(7) } } INSERT AFTER .data;' >table.ld

gcc -B. -fcommon -no-pie -Wl,--defsym=alias=counter,-T,table.ld main.c -o app || exit 125
actual=$(./app)
echo "expected '0', got '$actual'"
[ "$actual" = 0 ]
