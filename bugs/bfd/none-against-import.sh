#!/bin/sh
# clang's modular_format attribute marks what a call needs with R_X86_64_NONE. A library has those.
# Expected: the link succeeds, since that relocation changes nothing. lld links it.
# Actual: "unresolvable R_X86_64_NONE relocation against symbol".
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >lib.c <<'EOF'
int say(const char *format, ...) { return 0; }
int say_core(const char *format, ...) { return 0; }
void say_wide(void) {}
EOF
cat >main.c <<'EOF'
__attribute__((format(printf, 1, 2), modular_format(say_core, "say", "float", "wide")))
int say(const char *format, ...);
int main(void) { return say("%d", 1); }
EOF

gcc -B. -fPIC -shared lib.c -o lib.so && clang-22 -O2 -c main.c || exit 125
readelf -r main.o | grep -q R_X86_64_NONE || exit 125
gcc -B. main.o ./lib.so -o app 2>errors && exit 0
grep -E "unresolvable R_X86_64_NONE" errors && exit 1
exit 125
