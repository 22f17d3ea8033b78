#!/bin/sh
# Expected: a name that .symver gives the base version is exported, whatever "local: *" says.
# Actual: it is hidden, so programs that were linked against the unversioned name no longer start.
# GNU ld is right.
# Usage: sh base-version-hidden.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int old_open(void) { return 1; }
__asm__(".symver old_open, dev_open@@");
EOF
cat >lib.map <<'EOF'
V1 { local: *; };
EOF

gcc -B. -fPIC -shared -Wl,--version-script=lib.map lib.c -o lib.so || exit 125
actual=$(readelf --dyn-syms -W lib.so | grep -c ' dev_open')
echo "expected '1', got '$actual'"
[ "$actual" = 1 ]
