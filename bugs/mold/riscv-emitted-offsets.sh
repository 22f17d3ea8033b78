#!/bin/sh
# Expected: under --emit-relocs, each call's record has the address of that call.
# Actual: the records keep the offsets that they had before relaxation shortened the code.
# GNU ld is right.
# Usage: sh riscv-emitted-offsets.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
void first(void) {}
void second(void) {}
void _start(void) { first(); first(); second(); for (;;); }
EOF

riscv64-linux-gnu-gcc -fno-pic -c main.c || exit 125
./ld --emit-relocs main.o -o app || exit 125
call=$(riscv64-linux-gnu-objdump -d app | awk '/jal.*<second>/ { print $1 }' | tr -d :) || exit 125
record=$(readelf -rW app | awk '/(CALL|JAL).* second/ { print $1 }' | sed 's/^0*//')
echo "the call is at $call, and its record says $record"
[ "$call" = "$record" ]
