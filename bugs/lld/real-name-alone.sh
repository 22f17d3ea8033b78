#!/bin/sh
# Expected: under --wrap=level, a library's call of __real_level is a call of level.
# Actual: if nothing else mentions level, the library imports __real_level, which nothing defines.
# GNU ld is right.
# Usage: sh real-name-alone.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int __real_level(void);
int __wrap_level(void) { return __real_level() + 1; }
EOF

gcc -B. -fPIC -shared -Wl,--wrap=level lib.c -o lib.so || exit 125
actual=$(readelf --dyn-syms -W lib.so | awk '$7 == "UND" && /level/ { print $8 }')
echo "expected 'level', got '$actual'"
[ "$actual" = level ]
