#!/bin/sh
# Expected: --emit-relocs with --relax-gp writes only relocation types that the psABI has defined.
# Actual: it writes the linker's internal types, 256 and 257.
# GNU ld 2.40 is right.
# Usage: sh emitted-internal-types.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
extern char __global_pointer$[];
char *gp = __global_pointer$;
int before[2] = {1}, level = 1;
void _start(void) { for (;;) level++; }
EOF

riscv64-linux-gnu-gcc -fno-pic -mcmodel=medlow -c main.c || exit 125
# GNU ld 2.40 lacks the option, and relaxes against gp by default.
./ld --emit-relocs --relax-gp main.o -o app || ./ld --emit-relocs main.o -o app || exit 125
readelf -rW app | grep level
actual=$(readelf -rW app | grep -c unrecognized)
echo "expected '0', got '$actual'"
[ "$actual" = 0 ]
