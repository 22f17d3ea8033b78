#!/bin/sh
# A library defines an array, and is linked between two that have a smaller one, as table@@V1 and
# table@V1.
# Expected: its export has its own size, 64, so a program's copy is whole. lld does so.
# Actual: the export has the size 4.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo '__attribute__((symver("table@@V1"))) int table_v1[1] = {1};' >first.c
echo '__attribute__((symver("table@V1"))) int table_v1[1] = {1};' >last.c
echo 'V1 { };' >old.map
echo 'int table[16] = {[15] = 1};' >lib.c

for name in first last; do
  gcc -B. -fPIC -shared $name.c -Wl,--version-script=old.map -o $name.so || exit 125
done
gcc -B. -fPIC -shared -Wl,--no-as-needed ./first.so lib.c ./last.so -o lib.so || exit 125
readelf -W --dyn-syms lib.so | grep -w table >symbol || exit 125
cat symbol
grep -q ' 64 OBJECT' symbol || exit 1
