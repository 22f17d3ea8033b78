#!/bin/sh
# Expected: .ARM.exidx marks a C function that has no unwind entry as EXIDX_CANTUNWIND.
# Actual: it has no entry, so the unwinder applies that of the function before it.
# GNU ld is right.
# Usage: sh arm-code-without-unwind-entry.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.cc <<'EOF'
extern "C" int bare(void (*)());
int main() { try { return bare([] { throw 1; }); } catch (int) { return 0; } }
EOF
cat >bare.c <<'EOF'
int bare(void (*f)(void)) { f(); return 0; }
EOF

arm-linux-gnueabihf-g++ -c main.cc && arm-linux-gnueabihf-gcc -c bare.c || exit 125
arm-linux-gnueabihf-g++ -B. main.o bare.o -o app || exit 125
bare=0x$(readelf -sW app | awk '$8 == "bare" { print $2 }')
readelf -u app | grep '^0x' | tr -d : >entries
while read -r start rest; do
  [ $((start)) -le $((bare)) ] && entry=$rest
done <entries
echo "the entry that covers bare is $entry"
echo "$entry" | grep -q cantunwind
