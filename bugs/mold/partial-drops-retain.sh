#!/bin/sh
# Expected: a variable with the retain attribute survives -r and a later --gc-sections.
# Actual: -r clears SHF_GNU_RETAIN, and the later link drops the variable.
# GNU ld is right.
# Usage: sh partial-drops-retain.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
__attribute__((used, retain)) static const char tag[] = "keep this text";
int main(void) { return 0; }
EOF

gcc -fdata-sections -c main.c || exit 125
./ld -r main.o -o partial.o || exit 125
gcc -B. -Wl,--gc-sections partial.o -o app || exit 125
actual=$(grep -c 'keep this text' app)
echo "expected '1', got '$actual'"
[ "$actual" = 1 ]
