#!/bin/sh
# On Arm, C++ that catches an exception goes through -r before the final link.
# Expected: each .ARM.exidx section keeps the sh_link to its code, and the program works. lld links
# it so.
# Actual: sh_link is lost, so the final link has no unwind entries for that code.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'void f() { throw 1; } int main() { try { f(); } catch (int) { return 0; } return 2; }' >main.cc

arm-linux-gnueabihf-g++ -c main.cc || exit 125
./ld -r main.o -o part.o || exit 125
readelf -SW part.o | grep ' ARM_EXIDX ' >index || exit 125
awk '$(NF - 2) == 0 { exit 1 }' index || exit 1
