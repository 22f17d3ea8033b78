#!/bin/sh
# Expected: a shared library that is given under -static is refused.
# Actual: it is accepted, and the program crashes when it calls the library.
# GNU ld is right.
# Usage: sh static-takes-library.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int level(void) { return 0; }
EOF
cat >main.c <<'EOF'
int level(void);
int main(void) { return level(); }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
if ! gcc -B. -static main.c ./lib.so -o app 2>log; then
  cat log
  grep -Eq 'lib.so' log && exit 0
  exit 125
fi
./app || exit 1
