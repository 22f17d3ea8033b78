#!/bin/sh
# Code that is not position-independent takes the address of a library's variable, in 32 bits.
# Expected: under -z nocopyreloc the link is refused, as no address in a library fits. lld does so.
# Actual: the loader is left an R_X86_64_32 that overflows, and the program crashes.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int count = 7;
int get(int *p) { return *p; }
EOF
cat >main.c <<'EOF'
extern int count;
int get(int *);
int main(void) { return get(&count) != 7; }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so || exit 125
gcc -fno-pic -c main.c || exit 125
gcc -B. -no-pie main.o ./lib.so -o app && ./app || exit 125
gcc -B. -no-pie -Wl,-z,nocopyreloc main.o ./lib.so -o app || exit 0
./app || exit 1
