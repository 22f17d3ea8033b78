#!/bin/sh
# Expected: a program's definition preempts a library's exported IFUNC, and the program prints 2.
# Actual: the library binds its own uses with IRELATIVE, and the program prints 1.
# GNU ld is right.
# Usage: sh own-ifunc-not-preemptible.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__attribute__((target_clones("avx2", "default"))) int pick(void) { return 1; }
int ask(void) { return pick(); }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int ask(void);
int pick(void) { return 2; }
int main(void) { printf("%d\n", ask()); }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
gcc -B. main.c ./lib.so -o app || exit 125
actual=$(./app)
echo "expected '2', got '$actual'"
[ "$actual" = 2 ]
