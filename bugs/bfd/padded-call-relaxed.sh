#!/bin/sh
# A library binds __tls_get_addr itself, as a C library does, and is compiled with -fno-plt.
# Expected: the call stays a 64-bit call. mold 1.10 leaves it alone.
# Actual: it becomes 66 48 67 e8. The REX prefix is then void, and AMD's CPUs make a 16-bit call.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

echo '__thread int level; int get(void) { return level; }' >lib.c
cat >tls.c <<'EOF'
__attribute__((visibility("hidden"))) void *__tls_get_addr(void *index) { return index; }
EOF

gcc -B. -O2 -fPIC -fno-plt -shared lib.c tls.c -o lib.so || exit 125
objdump -d --insn-width=16 lib.so >code || exit 125
! grep -A1 -E '66 48 +.data16 rex.W$' code
