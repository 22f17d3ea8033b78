#!/bin/sh
# Expected: a library that gcc compiles with -mtls-dialect=trad is linked.
# Actual: its general-dynamic relocations, which AAELF64 defines, are refused as unknown.
# GNU ld is right.
# Usage: sh aarch64-traditional-tls.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__thread int level = 42;
int get(void) { return level; }
EOF

aarch64-linux-gnu-gcc -fPIC -mtls-dialect=trad -c lib.c || exit 125
if ! aarch64-linux-gnu-gcc -B. -shared lib.o -o lib.so 2>log; then
  cat log
  grep -Eq 'unknown relocation' log && exit 1
  exit 125
fi
