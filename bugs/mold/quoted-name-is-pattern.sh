#!/bin/sh
# Expected: a quoted name in a version script is literal, so only take(int*) is exported.
# Actual: its * is taken for a wildcard, and take(int, int) is exported too.
# GNU ld is right.
# Usage: sh quoted-name-is-pattern.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.cc <<'EOF'
void take(int *) {}
void take(int, int) {}
EOF
cat >lib.map <<'EOF'
{ global: extern "C++" { "take(int*)"; }; local: *; };
EOF

g++ -B. -fPIC -shared -Wl,--version-script=lib.map lib.cc -o lib.so || exit 125
readelf --dyn-syms -CW lib.so | grep take
actual=$(readelf --dyn-syms -W lib.so | grep -c take)
echo "expected '1', got '$actual'"
[ "$actual" = 1 ]
