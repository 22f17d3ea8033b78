#!/bin/sh
# Expected: --pop-state undoes -Bstatic, and the program prints 42.
# Actual: the program gets no interpreter, and crashes.
# GNU ld is right.
# Usage: sh pop-state-stays-static.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >level.c <<'EOF'
int level(void) { return 42; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int level(void);
int main(void) { printf("%d\n", level()); }
EOF

gcc -c level.c main.c && ar rc liblevel.a level.o || exit 125
gcc -B. main.o -L. -Wl,--push-state,-Bstatic -llevel -Wl,--pop-state -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
