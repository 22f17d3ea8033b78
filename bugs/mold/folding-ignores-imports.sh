#!/bin/sh
# Expected: two functions that call different imported functions are not folded. It prints "1 2".
# Actual: imports are compared by their values within their libraries, so the two are folded.
# lld is right.
# Usage: sh folding-ignores-imports.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >one.c <<'EOF'
int one(void) { return 1; }
EOF
cat >two.c <<'EOF'
int two(void) { return 2; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int one(void), two(void);
int first(void) { return one(); }
int second(void) { return two(); }
int main(void) { printf("%d %d\n", first(), second()); }
EOF

gcc -B. -fPIC -shared one.c -o one.so && gcc -B. -fPIC -shared two.c -o two.so || exit 125
gcc -B. -ffunction-sections -Wl,--icf=safe main.c ./one.so ./two.so -o app || exit 125
actual=$(./app)
echo "expected '1 2', got '$actual'"
[ "$actual" = "1 2" ]
