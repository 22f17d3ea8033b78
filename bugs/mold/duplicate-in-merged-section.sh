#!/bin/sh
# Expected: two strong definitions of one constant are refused.
# Actual: they are accepted if the second is in a mergeable section.
# GNU ld is right.
# Usage: sh duplicate-in-merged-section.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
const char name[] = "one";
int main(void) { return 0; }
EOF
cat >other.c <<'EOF'
const char name[] = "two";
EOF

gcc -O2 -fmerge-all-constants -c main.c other.c || exit 125
if ! gcc -B. main.o other.o -o app 2>log; then
  cat log
  grep -Eq 'multiple definition|duplicate symbol' log && exit 0
  exit 125
fi
echo "the link was accepted"
exit 1
