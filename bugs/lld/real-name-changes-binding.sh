#!/bin/sh
# Expected: under --wrap=level, a weak definition of level stays weak after -r, so a later strong
# one replaces it.
# Actual: it takes the binding of the reference to __real_level, and the later link finds a
# duplicate.
# GNU ld is right.
# Usage: sh real-name-changes-binding.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >wrapper.c <<'EOF'
int __real_level(void);
int __wrap_level(void) { return __real_level() + 1; }
EOF
cat >default.c <<'EOF'
__attribute__((weak)) int level(void) { return 1; }
EOF

gcc -c wrapper.c default.c || exit 125
./ld -r --wrap=level wrapper.o default.o -o partial.o || exit 125
actual=$(readelf -sW partial.o | awk '$8 == "level" { print $5 }')
echo "expected 'WEAK', got '$actual'"
[ "$actual" = WEAK ]
