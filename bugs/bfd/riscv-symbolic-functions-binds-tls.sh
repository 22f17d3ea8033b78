#!/bin/sh
# Expected: -Bsymbolic-functions leaves a library's thread-local variable preemptible.
# Actual: on RISC-V the library binds it, and so uses another copy than the program does.
# lld is right.
# Usage: sh riscv-symbolic-functions-binds-tls.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__thread int level = 1;
int ask(void) { return level; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
__thread int level = 2;
int ask(void);
int main(void) { printf("expected 2, got %d\n", ask()); return ask() != 2; }
EOF

riscv64-linux-gnu-gcc -B. -fPIC -shared -Wl,-Bsymbolic-functions lib.c -o lib.so || exit 125
riscv64-linux-gnu-gcc main.c ./lib.so -o app || exit 125
qemu-riscv64 -L /usr/riscv64-linux-gnu ./app || exit 1
