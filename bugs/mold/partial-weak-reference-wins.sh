#!/bin/sh
# Expected: after -r, a name that one object refers to weakly and another strongly is a strong
# reference. It extracts the archive member, and the program prints 42.
# Actual: the first object's weak binding is kept, nothing is extracted, and the program calls
# address 0.
# GNU ld is right.
# Usage: sh partial-weak-reference-wins.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >weak.c <<'EOF'
__attribute__((weak)) int level(void);
int has_level(void) { return level != 0; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int level(void);
int main(void) { printf("%d\n", level()); }
EOF
cat >level.c <<'EOF'
int level(void) { return 42; }
EOF

gcc -c weak.c main.c level.c && ar rc liblevel.a level.o || exit 125
./ld -r weak.o main.o -o partial.o || exit 125
gcc -B. partial.o liblevel.a -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
