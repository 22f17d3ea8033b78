#!/bin/sh
# Expected: -z nodynamic-undefined-weak bears only on weak references. The program prints 42.
# Actual: a library's strong references are not imported either, and its call goes to address 0.
# GNU ld is right.
# Usage: sh strong-undefined-not-imported.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int level(void);
int ask(void) { return level(); }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int ask(void);
int level(void) { return 42; }
int main(void) { printf("%d\n", ask()); }
EOF

gcc -B. -fPIC -shared -nostartfiles -Wl,-z,nodynamic-undefined-weak lib.c -o lib.so || exit 125
gcc -B. main.c ./lib.so -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
