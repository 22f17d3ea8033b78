#!/bin/sh
# A program and a library each have a section `set`, and use its __stop_ symbol.
# Expected: the link succeeds. lld links it.
# Actual: "copy relocation against non-copyable protected symbol `__stop_set'".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
__attribute__((section("set"))) int in_library = 1;
extern int __stop_set[];
int *end(void) { return __stop_set; }
EOF
cat >main.c <<'EOF'
__attribute__((section("set"))) int in_program = 2;
extern int __stop_set[];
int main(void) { return __stop_set[-1] != 2; }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so && gcc -fno-pic -mcmodel=large -c main.c || exit 125
gcc -B. -pie -Wl,-z,notext main.o -Wl,--no-as-needed ./lib.so -o app 2>errors && exit 0
grep -E "copy relocation" errors && exit 1
exit 125
