#!/bin/sh
# Expected: a library that binds its own thread-local variable reads that variable. It prints 42.
# Actual: the offset is the library's, but the module is looked up, so it reads the program's block.
# mold is right.
# Usage: sh symbolic-module-index.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__thread int level = 42;
int get(void) { return level; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
__thread int level = 1;
int get(void);
int main(void) { printf("%d\n", get()); }
EOF
cat >lib.list <<'EOF'
{ get; };
EOF

gcc -B. -fPIC -shared -Wl,--dynamic-list=lib.list lib.c -o lib.so || exit 125
gcc -B. main.c ./lib.so -o app || exit 125
actual=$(./app)
echo "expected '42', got '$actual'"
[ "$actual" = 42 ]
