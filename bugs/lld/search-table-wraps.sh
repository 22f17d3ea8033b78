#!/bin/sh
# Expected: .eh_frame_hdr is sorted by address, so that an exception is caught.
# Actual: code that lies before the table, as the large code model's .ltext does, is listed last,
# and the unwinder misses it.
# GNU ld is right.
# Usage: sh search-table-wraps.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.cc <<'EOF'
void fail() { throw 1; }
int main() {
  try { fail(); } catch (int) { return 0; }
  return 2;
}
EOF

clang++-22 -mcmodel=large -fno-pic -c main.cc && g++ -B. -no-pie main.o -o app || exit 125
./app || exit 1
