/* What linker.c and dynamic_linker.c share: asking for a quirk, and reading an object.
 * Include it after the file that lists the linker's quirks. */
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef QUIRKS
#define QUIRKS PLAIN
#endif

static int has(enum quirk quirk) {
  const enum quirk chosen[] = {QUIRKS};
  for (unsigned i = 0; i < sizeof chosen / sizeof *chosen; i++)
    if (chosen[i] == quirk)
      return 1;
  return 0;
}

enum { MOST = 512, PAGE = 4096 };

typedef struct {
  char *bytes, *names;
  Elf64_Shdr *sections;
  Elf64_Sym *symbols;
  int section_count, symbol_count, linked;
  size_t size;
  Elf64_Addr address[MOST]; /* of each section */
} Object;

static Object objects[MOST];
static int object_count;

#define EACH_LINKED(o) for (Object *o = objects; o < objects + object_count; o++) if (o->linked)
#define EACH_SECTION(h, o) for (Elf64_Shdr *h = o->sections; h < o->sections + o->section_count; h++)
#define EACH_SYMBOL(s, o) for (Elf64_Sym *s = o->symbols + 1; s < o->symbols + o->symbol_count; s++)

static void fail(const char *problem, const char *name);

static int is_local(Elf64_Sym *s) { return ELF64_ST_BIND(s->st_info) == STB_LOCAL; }
static int is_weak(Elf64_Sym *s) { return ELF64_ST_BIND(s->st_info) == STB_WEAK; }

static Elf64_Addr round_up(Elf64_Addr n, Elf64_Xword step) {
  return step ? (n + step - 1) / step * step : n;
}

/* Zeros follow the bytes, so that a header can be compared even if the file is too short. */
static char *read_file(const char *path, long *size) {
  struct stat status;
  int file = open(path, O_RDONLY);
  if (file < 0 || fstat(file, &status))
    fail("cannot open", path);
  char *bytes = calloc(status.st_size + sizeof(Elf64_Ehdr), 1);
  *size = read(file, bytes, status.st_size);
  return bytes;
}

static Object *read_object(const char *bytes, size_t size, const char *path) {
  if (size < sizeof(Elf64_Ehdr) || memcmp(bytes, ELFMAG, SELFMAG))
    fail("not an object:", path);
  Object *o = &objects[object_count++];
  o->bytes = memcpy(malloc(o->size = size), bytes, size);
  Elf64_Ehdr *header = (Elf64_Ehdr *)o->bytes;
  o->sections = (Elf64_Shdr *)(o->bytes + header->e_shoff);
  o->section_count = header->e_shnum;
  EACH_SECTION(h, o) if (h->sh_type == SHT_SYMTAB) {
    o->symbols = (Elf64_Sym *)(o->bytes + h->sh_offset);
    o->symbol_count = h->sh_size / sizeof(Elf64_Sym);
    o->names = o->bytes + o->sections[h->sh_link].sh_offset;
  }
  return o;
}
