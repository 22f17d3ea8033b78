#!/bin/sh
# Expected: --emit-relocs keeps the relocation of a pointer that the loader fills in a RISC-V
# library.
# Actual: its record is all zeros.
# GNU ld is right.
# Usage: sh emitted-records-zeroed.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
extern int level;
int *pointer = &level;
EOF

riscv64-linux-gnu-gcc -fPIC -c lib.c || exit 125
./ld -shared --emit-relocs lib.o -o lib.so || exit 125
readelf -rW lib.so
actual=$(readelf -rW lib.so | grep -c '^0* *0* R_RISCV_NONE')
echo "expected '0', got '$actual'"
[ "$actual" = 0 ]
