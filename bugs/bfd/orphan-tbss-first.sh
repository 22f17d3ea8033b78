#!/bin/sh
# A script names neither .tdata nor .tbss, and the first object has only .tbss.
# Expected: .tdata comes first, as the TLS segment starts with the initialised data. lld does so.
# Actual: .tbss is put before .tdata, and the two overlap.
# Give the linker as the argument. Exits with 1 if the bug shows, 0 if not, and 125 if unsure.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && dir=$(mktemp -d) || exit 125
trap 'rm -rf "$dir"' EXIT
cd "$dir" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
__thread int zero; extern __thread int five; int main(void) { return zero + five; }
EOF
echo '__thread int five = 5;' >five.c
cat >app.ld <<'EOF'
SECTIONS {
  . = 0x400000 + SIZEOF_HEADERS;
  .rela.dyn : { *(.rela.dyn .rela.got .rela.bss) }
  .rela.plt : { *(.rela.plt) }
  .text : { *(.text .text.*) }
  . = ALIGN(4096);
  .data : { *(.data .data.*) }
  .bss : { *(.bss) }
}
EOF

gcc -B. -no-pie main.c five.c -Wl,-z,norelro -T app.ld -o app || exit 125
readelf -SW app | grep -E ' \.t(data|bss) ' >sections || exit 125
cat sections
head -n 1 sections | grep -q tdata || exit 1
