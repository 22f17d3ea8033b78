#!/bin/sh
# On RISC-V, -r joins code that may shrink to an aligned function that was compiled with -mno-relax.
# Expected: the function is still aligned after the final link. lld 22 keeps it so.
# Actual: the code before it shrinks, and it moves off its alignment.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
void handler(void);
int main(void) { void *volatile p = handler; handler(); printf("%p\n", p); return (long)p & 63; }
EOF
echo '__attribute__((aligned(64))) void handler(void) {}' >handler.c

command -v qemu-riscv64 >/dev/null && riscv64-linux-gnu-gcc -c main.c || exit 125
riscv64-linux-gnu-gcc -mno-relax -c handler.c && ./ld -r main.o handler.o -o both.o || exit 125
riscv64-linux-gnu-gcc -B. both.o -o app || exit 125
qemu-riscv64 -L /usr/riscv64-linux-gnu ./app || exit 1
