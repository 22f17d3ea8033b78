#!/bin/sh
# A program has a COMMON variable. A library that only another library needs has the same name.
# Expected: the link succeeds, since the program defines the variable. lld links it.
# Actual: "undefined reference to symbol", and "DSO missing from command line".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo 'int verbose = 1;' >inner.c
echo 'V1 { global: *; };' >inner.map
echo 'int outer(void) { return 0; }' >outer.c
echo 'int verbose; int outer(void); int main(void) { verbose = 0; return outer(); }' >main.c

gcc -B. -fPIC -shared inner.c -Wl,--version-script=inner.map -o libinner.so || exit 125
gcc -B. -fPIC -shared outer.c -Wl,--no-as-needed -L. -linner -o outer.so || exit 125
gcc -fcommon -c main.c || exit 125
gcc -B. main.o ./outer.so -Wl,-rpath-link=. -o app 2>errors && exit 0
grep -E "DSO missing" errors && exit 1
exit 125
