#!/bin/sh
# Expected: __real_level leads to level, in an object that defines level too. The program prints 42.
# Actual: the symbol is moved twice for the bytes that relaxation deletes before it, and the call
# goes astray.
# GNU ld is right.
# Usage: sh riscv-wrapped-symbol-moves-twice.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-riscv64 >/dev/null || exit 125

cat >level.c <<'EOF'
#include <stdlib.h>
static void nothing(void) {}
void before(void) { nothing(); nothing(); nothing(); nothing(); abort(); }
int level(void) { return 41; }
int __real_level(void);
int __wrap_level(void) { return __real_level() + 1; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int level(void);
int main(void) { printf("%d\n", level()); }
EOF

riscv64-linux-gnu-gcc -c main.c level.c || exit 125
riscv64-linux-gnu-gcc -B. -Wl,--wrap=level main.o level.o -o app || exit 125
actual=$(timeout 5 qemu-riscv64 -L /usr/riscv64-linux-gnu ./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
