#!/bin/sh
# Expected: -r reports two strong definitions of one function.
# Actual: it silently keeps the first, so no later link can report them.
# GNU ld is right.
# Usage: sh partial-accepts-duplicates.sh LINKER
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

gcc -c one.c two.c || exit 125
if ! ./ld -r one.o two.o -o partial.o 2>log; then
  cat log
  grep -Eq 'multiple definition|duplicate symbol' log && exit 0
  exit 125
fi
echo "the link was accepted"
exit 1
