#!/bin/sh
# Expected: a library with no SONAME that a script names with -l is needed by its file name.
# Actual: DT_NEEDED holds its path at link time, so the program starts only in the build folder.
# GNU ld is right.
# Usage: sh script-library-needed-by-path.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int level(void) { return 0; }
EOF
cat >main.c <<'EOF'
int level(void);
int main(void) { return level(); }
EOF
cat >inputs.ld <<'EOF'
INPUT(-llevel)
EOF

mkdir lib && gcc -B. -fPIC -shared lib.c -o lib/liblevel.so || exit 125
gcc -B. main.c -Llib inputs.ld -o app || exit 125
actual=$(readelf -d app | awk '/NEEDED.*level/ { print $5 }' | tr -d '[]')
echo "expected 'liblevel.so', got '$actual'"
[ "$actual" = liblevel.so ]
