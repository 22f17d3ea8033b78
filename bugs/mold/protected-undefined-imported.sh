#!/bin/sh
# Expected: a library that calls a protected function which it does not define is refused, as the
# gABI requires of a reference whose visibility is not the default.
# Actual: the function is imported, so any module may supply it.
# GNU ld is right.
# Usage: sh protected-undefined-imported.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__attribute__((visibility("protected"))) int detail(void);
int enter(void) { return detail(); }
EOF

gcc -fPIC -c lib.c || exit 125
if ! gcc -B. -shared lib.o -o lib.so 2>log; then
  cat log
  grep -Eq 'detail' log && exit 0
  exit 125
fi
readelf --dyn-syms -W lib.so | grep detail
exit 1
