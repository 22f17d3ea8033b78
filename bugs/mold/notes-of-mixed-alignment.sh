#!/bin/sh
# Expected: a program that walks its PT_NOTE segments by their p_align finds its package note.
# Actual: notes that are padded to 4 bytes share a segment whose p_align is 8, so the walk misses
# it.
# GNU ld is right.
# Usage: sh notes-of-mixed-alignment.sh LINKER
# It exits with 1 if the bug shows, with 0 if not, and with 125 if it cannot tell.
linker=$(command -v "$1") && linker=$(realpath -s "$linker") && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && ln -s "$linker" ld || exit 125

cat >main.c <<'EOF'
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#define ROUND(n) (((n) + p->p_align - 1) & -p->p_align)
static int search(struct dl_phdr_info *info, size_t size, void *data) {
  for (const ElfW(Phdr) *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++)
    for (size_t at = 0; p->p_type == PT_NOTE && at + 12 <= p->p_memsz;) {
      const ElfW(Nhdr) *note = (void *)(info->dlpi_addr + p->p_vaddr + at);
      if (note->n_type == 0xcafe1a7e) return 1;
      at += ROUND(ROUND(12UL + note->n_namesz) + note->n_descsz);
    }
  return 2; /* Stop after the program itself. */
}
int main(void) { puts(dl_iterate_phdr(search, 0) == 1 ? "found" : "missed"); }
EOF

gcc -B. -Wl,--build-id=sha1 -Xlinker '--package-metadata={"name":"app"}' main.c -o app || exit 125
actual=$(./app)
echo "expected 'found', got '$actual'"
[ "$actual" = found ]
