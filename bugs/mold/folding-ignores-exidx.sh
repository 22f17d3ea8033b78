#!/bin/sh
# Expected: two Arm functions that catch different types are not folded. The program prints "1 1".
# Actual: their entries in .ARM.exidx are not compared, they are folded, and an exception is not
# caught.
# All folding linkers have the bug. By mold's manual (--icf), folding changes only which addresses
# compare equal.
# Usage: sh folding-ignores-exidx.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125
command -v qemu-arm >/dev/null || exit 125

cat >main.cc <<'EOF'
#include <cstdio>
struct Red {};
struct Blue {};
int red(void (*f)()) { try { f(); } catch (Red &) { return 1; } return 0; }
int blue(void (*f)()) { try { f(); } catch (Blue &) { return 1; } return 0; }
int main() { std::printf("%d %d\n", red([] { throw Red(); }), blue([] { throw Blue(); })); }
EOF

arm-linux-gnueabihf-g++ -ffunction-sections -c main.cc || exit 125
arm-linux-gnueabihf-g++ -B. -Wl,--icf=all main.o -o app || exit 125
actual=$(qemu-arm -L /usr/arm-linux-gnueabihf ./app)
echo "expected '1 1', got '$actual'"
[ "$actual" = "1 1" ]
