#!/bin/sh
# Expected: a copy of a library's level@V1 leaves its level@@V2 alone. The program prints "1 2".
# Actual: the copy is exported as both versions, so the library reads the old variable for the new
# one.
# GNU ld is right.
# Usage: sh copy-ignores-versions.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__attribute__((symver("level@V1"))) int old_level = 1;
int level = 2;
int get(void) { return level; }
EOF
cat >lib.map <<'EOF'
V1 { }; V2 { global: level; get; local: *; };
EOF
cat >main.c <<'EOF'
#include <stdio.h>
extern int old_level;
__asm__(".symver old_level, level@V1");
int get(void);
int main(void) { printf("%d %d\n", old_level, get()); }
EOF

gcc -B. -fPIC -shared -Wl,--version-script=lib.map lib.c -o lib.so || exit 125
gcc -B. -fno-pic -no-pie main.c ./lib.so -o app || exit 125
actual=$(./app)
echo "expected '1 2', got '$actual'"
[ "$actual" = "1 2" ]
