#!/bin/sh
# On RISC-V, an object that takes the distance to a global variable is linked into a library.
# Expected: the link is refused, as it is on x86-64. lld refuses it.
# Actual: it is accepted, so the library does not see the program's copy of the variable.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int level = 1; int get(void) { return level; }' >lib.c
cat >main.c <<'EOF'
#include <stdio.h>
extern int level;
int get(void);
int main(void) { level = 2; printf("the library reads %d\n", get()); return get() != 2; }
EOF

command -v qemu-riscv64 >/dev/null && riscv64-linux-gnu-gcc -fPIE -c lib.c || exit 125
riscv64-linux-gnu-gcc -B. -shared lib.o -o lib.so || exit 0
riscv64-linux-gnu-gcc -B. -fno-pic -no-pie main.c ./lib.so -o app || exit 125
qemu-riscv64 -L /usr/riscv64-linux-gnu ./app || exit 1
