#!/bin/sh
# Expected: a library that calls a hidden function which nothing defines is refused.
# Actual: it is linked in silence, and the call goes to the library's ELF header.
# GNU ld is right.
# Usage: sh hidden-undefined-accepted.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__attribute__((visibility("hidden"))) int detail(void);
int enter(void) { return detail(); }
EOF

gcc -fPIC -c lib.c || exit 125
if ! gcc -B. -shared lib.o -o lib.so 2>log; then
  cat log
  grep -Eq 'detail' log && exit 0
  exit 125
fi
objdump -d --disassemble=enter lib.so | grep call
exit 1
