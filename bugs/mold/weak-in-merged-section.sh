#!/bin/sh
# Expected: a strong definition replaces a weak one, and the program prints "strong".
# Actual: the weak one wins if it is in a mergeable section.
# GNU ld is right.
# Usage: sh weak-in-merged-section.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#include <stdio.h>
const char name[] = "strong";
const char *get(void);
int main(void) { puts(get()); }
EOF
cat >weak.c <<'EOF'
__attribute__((weak)) const char name[] = "weak";
const char *get(void) { return name; }
EOF

gcc -c main.c && gcc -O2 -fmerge-all-constants -c weak.c || exit 125
gcc -B. main.o weak.o -o app || exit 125
actual=$(./app)
echo "expected 'strong', got '$actual'"
[ "$actual" = strong ]
