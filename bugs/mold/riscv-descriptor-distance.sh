#!/bin/sh
# Expected: a program reads a library's thread-local variable through a TLS descriptor, and prints
# 42.
# Actual: the sequence becomes an initial-exec load with the wrong distance to its GOT entry.
# lld is right.
# Usage: sh riscv-descriptor-distance.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-riscv64 >/dev/null || exit 125

cat >lib.c <<'EOF'
__thread int level = 42;
EOF
cat >main.c <<'EOF'
#include <stdio.h>
extern __thread int level;
int main(void) { printf("%d\n", level); }
EOF

riscv64-linux-gnu-gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
clang-22 --target=riscv64-linux-gnu -O1 -fPIC -mtls-dialect=desc -c main.c || exit 125
riscv64-linux-gnu-gcc -B. main.o ./lib.so -o app || exit 125
actual=$(qemu-riscv64 -L /usr/riscv64-linux-gnu ./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
