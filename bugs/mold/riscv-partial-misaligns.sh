#!/bin/sh
# Expected: an aligned function that was compiled with -mno-relax is still aligned after -r and a
# final link.
# Actual: -r joins it to code that may shrink and adds no R_RISCV_ALIGN, so the final link moves it.
# lld 22 is right.
# Usage: sh riscv-partial-misaligns.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-riscv64 >/dev/null || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
void handler(void);
void (*volatile pointer)(void) = handler;
int main(void) { handler(); printf("%lu\n", (unsigned long)pointer % 64); }
EOF
cat >handler.c <<'EOF'
__attribute__((aligned(64))) void handler(void) {}
EOF

riscv64-linux-gnu-gcc -c main.c && riscv64-linux-gnu-gcc -mno-relax -c handler.c || exit 125
./ld -r main.o handler.o -o partial.o || exit 125
riscv64-linux-gnu-gcc -B. partial.o -o app || exit 125
actual=$(qemu-riscv64 -L /usr/riscv64-linux-gnu ./app)
echo "expected '0', got '$actual'"
[ "$actual" = 0 ]
