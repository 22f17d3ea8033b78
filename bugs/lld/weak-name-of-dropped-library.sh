#!/bin/sh
# Expected: a weak reference finds the name in a library that is needed. The program prints 42.
# Actual: it is zero, because --as-needed has dropped an earlier library that has the name too.
# GNU ld is right.
# Usage: sh weak-name-of-dropped-library.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int level(void) { return 42; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
__attribute__((weak)) int level(void);
int main(void) { printf("%d\n", level ? level() : 0); }
EOF

gcc -B. -fPIC -shared lib.c -o one.so && cp one.so two.so || exit 125
gcc -B. -fno-pic -no-pie main.c -Wl,--as-needed,./one.so,--no-as-needed,./two.so -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
