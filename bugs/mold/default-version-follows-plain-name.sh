#!/bin/sh
# Expected: a reference to level@V2 is bound to the library that has that version. It prints 2.
# Actual: it is bound to the plain level of an earlier library, and the program prints 1.
# GNU ld is right.
# Usage: sh default-version-follows-plain-name.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >one.c <<'EOF'
int level(void) { return 1; }
EOF
cat >two.c <<'EOF'
int level(void) { return 2; }
EOF
cat >two.map <<'EOF'
V2 { level; };
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int level_v2(void);
__asm__(".symver level_v2, level@V2");
int main(void) { printf("%d\n", level_v2()); }
EOF

gcc -B. -fPIC -shared one.c -o one.so || exit 125
gcc -B. -fPIC -shared two.c -Wl,--version-script=two.map -o two.so || exit 125
gcc -B. main.c -Wl,--as-needed ./one.so ./two.so -o app || exit 125
actual=$(./app)
echo "expected '2', got '$actual'"
[ "$actual" = 2 ]
