#!/bin/sh
# Expected: an exception is caught in a program whose objects went through -r.
# Actual: -r writes a later object's CIE relocation out of order. mold then misreads its own output,
# and loses the personality routine.
# GNU ld is right.
# Usage: sh partial-unwind-relocations-unsorted.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >fail.cc <<'EOF'
void fail() { throw 1; }
EOF
cat >main.cc <<'EOF'
void fail();
int main() {
  try { fail(); } catch (int) { return 0; }
  return 2;
}
EOF

g++ -c fail.cc main.cc && ./ld -r fail.o main.o -o partial.o || exit 125
g++ -B. partial.o -o app && ./app || exit 1
