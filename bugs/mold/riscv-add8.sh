#!/bin/sh
# Expected: a table of one-byte differences between labels leads to those labels. It prints 42.
# Actual: R_RISCV_ADD8 and R_RISCV_SUB8 are not applied in loaded sections, so the table holds
# zeros.
# lld is right.
# Usage: sh riscv-add8.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-riscv64 >/dev/null || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
int main(int argc, char **argv) {
  static const signed char offsets[] = {&&none - &&none, &&one - &&none};
  goto *(&&none + offsets[argc]);
none:
  puts("0");
  return 0;
one:
  puts("42");
}
EOF

riscv64-linux-gnu-gcc -c main.c || exit 125
riscv64-linux-gnu-gcc -B. main.o -o app || exit 125
actual=$(qemu-riscv64 -L /usr/riscv64-linux-gnu ./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
