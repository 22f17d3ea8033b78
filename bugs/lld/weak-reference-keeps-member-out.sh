#!/bin/sh
# Expected: a library's strong reference extracts an archive member, and the program prints 42.
# Actual: it extracts nothing if the program refers to the name weakly, and the library's call
# fails.
# GNU ld is right.
# Usage: sh weak-reference-keeps-member-out.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int level(void);
int ask(void) { return level(); }
EOF
cat >level.c <<'EOF'
int level(void) { return 42; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
__attribute__((weak)) int level(void);
int ask(void);
int main(void) { printf("%d\n", ask()); return !level; }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -c level.c && ar rc liblevel.a level.o || exit 125
gcc -B. main.c ./lib.so liblevel.a -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
