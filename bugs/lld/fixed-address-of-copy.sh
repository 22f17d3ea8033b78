#!/bin/sh
# Expected: code that holds the address of a library's variable is refused in a PIE.
# Actual: it gets the link-time address of the copy with no dynamic relocation, and the program
# crashes.
# GNU ld is right.
# Usage: sh fixed-address-of-copy.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int level;
EOF
cat >main.c <<'EOF'
extern int level;
int main(void) { int *volatile place = &level; return *place; }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -fno-pic -c main.c || exit 125
if ! gcc -B. -pie main.o ./lib.so -o app 2>log; then
  cat log
  grep -Eq 'recompile with' log && exit 0
  exit 125
fi
./app || exit 1
