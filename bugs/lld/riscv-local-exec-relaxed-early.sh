#!/bin/sh
# Expected: a thread-local variable holds its initial value, and the program prints 42.
# Actual: its access is shortened by an offset that a strictly aligned .tbss later changes.
# mold is right.
# Usage: sh riscv-local-exec-relaxed-early.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-riscv64 >/dev/null || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
__thread struct { char before[4]; int value; } block = {{1}, 42};
__thread char wide[8] __attribute__((aligned(16384)));
int main(void) { printf("%d\n", block.value + wide[0]); }
EOF

riscv64-linux-gnu-gcc -O1 -c main.c || exit 125
riscv64-linux-gnu-gcc -B. main.o -o app || exit 125
actual=$(qemu-riscv64 -L /usr/riscv64-linux-gnu ./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
