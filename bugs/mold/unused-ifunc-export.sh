#!/bin/sh
# Expected: a library can call an IFUNC that a fixed program exports and does not use. It prints 42.
# Actual: the IFUNC is exported at a PLT entry that does not exist, and the call crashes.
# lld is right.
# Usage: sh unused-ifunc-export.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int work(void);
int ask(void) { return work(); }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
static int plain(void) { return 42; }
static int (*choose(void))(void) { return plain; }
int work(void) __attribute__((ifunc("choose")));
int ask(void);
int main(void) { printf("%d\n", ask()); }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
gcc -B. -fno-pic -no-pie main.c ./lib.so -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
