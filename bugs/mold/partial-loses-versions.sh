#!/bin/sh
# Expected: after -r, a library still exports level@V1 and level@@V2.
# Actual: -r drops the version from each name, so the library has lost level@V1.
# GNU ld is right.
# Usage: sh partial-loses-versions.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__attribute__((symver("level@V1"))) int old_level(void) { return 1; }
__attribute__((symver("level@@V2"))) int new_level(void) { return 2; }
EOF
cat >lib.map <<'EOF'
V1 { }; V2 { };
EOF

gcc -fPIC -c lib.c || exit 125
./ld -r lib.o -o partial.o || exit 125
readelf -sW partial.o | grep ' level'
actual=$(readelf -sW partial.o | grep -Ec ' level(@V1|@@V2)$')
echo "expected '2', got '$actual'"
[ "$actual" = 2 ]
